"""Wraps redis-py or valkey-glide, whichever the first argument names."""

import asyncio
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

HOST, PASSWORD = os.environ["VALKEY_HOST"], os.environ["VALKEY_PASSWORD"]
CURED = os.environ["CURED"] == "true"


def say(text):
    sys.stdout.write(" ".join(text.split()) + "\n")
    sys.stdout.flush()


class RedisPy:
    async def connect(self, _):
        from redis.cluster import RedisCluster

        self.client = await asyncio.to_thread(RedisCluster, host=HOST, port=6379, password=PASSWORD)

    async def set(self, key):
        await asyncio.to_thread(self.client.set, key, "value")

    async def pop(self, key):
        await asyncio.to_thread(self.client.blpop, [key], 1)

    async def subscribe(self, key):
        subscription = self.client.pubsub()
        subscription.subscribe(**{key: lambda _: say("message")})
        cure = {"exception_handler": lambda *_: time.sleep(0.1)} if CURED else {}
        subscription.run_in_thread(sleep_time=1, daemon=True, **cure)


class Glide:
    async def connect(self, _, **settings):
        import glide

        if CURED:
            settings["request_timeout"] = 2000
        self.client = await glide.GlideClusterClient.create(
            glide.GlideClusterClientConfiguration(
                [glide.NodeAddress(HOST, 6379)], credentials=glide.ServerCredentials(PASSWORD), **settings
            )
        )

    async def set(self, key):
        await self.client.set(key, "value")

    async def pop(self, key):
        await self.client.blpop([key], 1)

    async def subscribe(self, key):
        from glide import GlideClusterClientConfiguration as Configuration

        channels = {Configuration.PubSubChannelModes.Exact: {key}}
        subscriptions = Configuration.PubSubSubscriptions(channels, lambda *_: say("message"), None)
        await self.connect(key, pubsub_subscriptions=subscriptions)


async def answer(number, call):
    try:
        await call
        say(f"{number} ok")
    except Exception as error:
        say(f"{number} error {error!r}")


async def main():
    library = {"redis-py": RedisPy, "glide": Glide}[sys.argv[1]]
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
    clients, calls = {}, set()
    while line := await asyncio.to_thread(sys.stdin.readline):
        number, application, operation, key = line.split()
        client = clients.setdefault(application, library())
        call = asyncio.create_task(answer(number, getattr(client, operation)(key)))
        calls.add(call)
        call.add_done_callback(calls.discard)
    os._exit(0)


asyncio.run(main())
