const Redis = require("ioredis");
const clients = new Map();

const operations = {
  connect: (client) => client.get("connect"),
  set: (client, key) => client.set(key, "value"),
  pop: (client, key) => client.blpop(key, 1),
  subscribe: (client, key) => client.on("message", () => console.log("message")).subscribe(key),
};

function connect() {
  const seed = { host: process.env.VALKEY_HOST, port: 6379 };
  return new Redis.Cluster([seed], { redisOptions: { password: process.env.VALKEY_PASSWORD } });
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [id, application, operation, key] = line.split(" ");
    if (operation === "connect") clients.set(application, connect());
    operations[operation](clients.get(application), key).then(
      () => console.log(id, "ok"),
      (error) => console.log(id, "error", String(error).replace(/\s+/g, " ")),
    );
  })
  .on("close", () => process.exit());
