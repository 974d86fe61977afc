"""Celery, or Django's cache, with nothing set but the address. See ../README.md."""

import os
import select
import subprocess
import sys
import time

from celery import Celery

URI = os.environ["VALKEY_URI"]
DONE = os.environ["DONE_FILE"]
app = Celery("work", broker=URI)


@app.task(name="note")
def note(number):
    with open(DONE, "a") as done:
        print(number, file=done)


def submit_until_told(submit):
    accepted, errors = set(), []
    print("ready", flush=True)
    while not select.select([sys.stdin], [], [], 0.05)[0]:
        number = len(accepted) + len(errors)
        try:
            submit(number)
            accepted.add(number)
        except Exception as error:
            errors.append(repr(error))
    return accepted, errors


def jobs_run():
    with open(DONE) as done:
        return {int(line) for line in done}


def celery():
    open(DONE, "w").close()
    command = [sys.executable, "-m", "celery", "--app", "work", "worker", "--concurrency", "1"]
    worker = subprocess.Popen(command, cwd=os.path.dirname(__file__), stdin=subprocess.DEVNULL, stdout=sys.stderr)
    accepted, errors = submit_until_told(note.delay)
    deadline = time.monotonic() + 30
    while not accepted <= jobs_run() and time.monotonic() < deadline:
        time.sleep(0.2)
    worker.terminate()
    return accepted, jobs_run(), errors


def django():
    from django.conf import settings
    from django.core.cache import cache

    settings.configure(CACHES={"default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": URI}})
    accepted, errors = submit_until_told(lambda number: cache.set_many({f"a{number}": number, f"b{number}": number}))
    return accepted, set(cache.get_many([f"b{number}" for number in accepted]).values()), errors


if __name__ == "__main__":
    accepted, done, errors = {"celery": celery, "django": django}[sys.argv[1]]()
    print(len(accepted), len(accepted & done), len(errors), *errors[:1])
