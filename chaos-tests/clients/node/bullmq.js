// BullMQ, with nothing set but the address. See ../README.md.
const { Queue, Worker } = require('bullmq');
const { setTimeout: sleep } = require('node:timers/promises');

const connection = { url: process.env.VALKEY_URI };
const accepted = new Set();
const done = new Set();
const errors = [];
let told = false;

async function main() {
  const queue = new Queue('work', { connection }).on('error', console.error);
  new Worker('work', async (job) => done.add(job.data.number), { connection }).on('error', console.error);
  process.stdin.on('end', () => (told = true)).resume();
  await queue.waitUntilReady();
  console.log('ready');
  for (let number = 0; !told; number++) {
    await queue.add('note', { number }).then(() => accepted.add(number), (error) => errors.push(error.message));
    await sleep(50);
  }
  const run = () => [...accepted].filter((number) => done.has(number)).length;
  // A job that was being handed to the worker when its connection closed runs once it counts as stalled.
  for (let waited = 0; run() < accepted.size && waited < 70_000; waited += 200) await sleep(200);
  console.log(accepted.size, run(), errors.length, errors[0] ?? '');
  process.exit(0);
}

main();
