"""Two servers and two workers on a real PostgreSQL, under load, while a server, a worker and the database are killed.

python -m benchmarks.fleet [--seconds 60] [--embedder none] [--no-kills]

Without kills it measures for the whole time, with the workers under `nice`, and counts the jobs that are left.
It needs Linux.
"""

import argparse
import itertools
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from keepsay import Memory
from keepsay._models.embedder import DEFAULT_EMBEDDER
from tests.support.postgres import Postgres
from tests.support.serving import AUTHORIZED, serving

SUBJECTS = ("my sister", "the flat", "our garden", "the report", "my bicycle", "the choir", "that recipe", "the trip")
NEWS = ("I spoke about {} yesterday", "I am worried about {}", "We made a plan for {}", "I forgot about {} again")
PATIENCE_SECONDS = 120


@dataclass
class Tally:
    """What the clients saw. Each text names its user, so that any leak shows."""

    acknowledged: list[tuple[str, str]] = field(default_factory=list)
    timings: list[tuple[str, float, float]] = field(default_factory=list)
    retries: list[str] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)


def run(seconds: float, embedder: str, *, kills: bool = True, users: int = 200, clients: int = 32) -> dict[str, float]:
    with Postgres(durable=True) as postgres, ExitStack() as running:
        store, settings = postgres.new_database(), {"KEEPSAY_EMBEDDER": embedder}
        memory = running.enter_context(Memory(store, embedder=embedder, background=False))
        serve = ("serve", "--no-worker", "--rate", 100_000)
        servers = [running.enter_context(serving(store, *serve, env=settings)) for _ in range(2)]
        workers = [worker(running, store, settings) for _ in range(2)]
        names, tally = [f"user-{n}" for n in range(users)], Tally()
        urls = [server.url for server in servers]
        _warm_up(memory, urls)
        for each in [] if kills else workers:  # As the manual advises where workers share a machine with servers.
            os.setpriority(os.PRIO_PROCESS, each.pid, 10)
        parts = {
            "servers": [server.process.pid for server in servers],
            "database": [postgres.process_id],
            "workers": [each.pid for each in workers],
        }
        started = time.monotonic()
        with ThreadPoolExecutor(clients) as pool:
            loads = [pool.submit(_client, n, urls, names, started + seconds, tally) for n in range(clients)]
            time.sleep(seconds / 6)
            calm_from, before = time.monotonic(), _processor_time(parts)
            time.sleep(seconds * (1 / 3 if kills else 5 / 6))
            calm_until, spent = time.monotonic(), _processor_time(parts) - before
            if kills:
                servers[0].process.kill()
                workers[0].kill()
                time.sleep(seconds / 6)
                postgres.stop()
                postgres.start()
            for load in loads:
                load.result()
        return _verdict(memory, names, tally, PATIENCE_SECONDS if kills else 0) | _speed(
            tally, calm_from, calm_until, spent
        )


def processor_seconds(process: int) -> float:
    """Of a process and all of its children."""
    try:
        fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except OSError:
        return 0
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, map(int, children)))


def _processor_time(parts: dict[str, list[int]]) -> Counter[str]:
    spent = {name: sum(map(processor_seconds, processes)) for name, processes in parts.items()}
    return Counter(spent | {"clients": time.process_time()})


def _warm_up(memory: Memory, urls: list[str]) -> None:
    """Has the servers and the workers load their models."""
    users = [memory.for_user(f"early-{n}") for n in range(4)]
    for user in users:
        user.add_many([{"text": "I live in Rome."}, {"text": "I moved to Oslo last week."}])
    deadline = time.monotonic() + PATIENCE_SECONDS
    while any(user.status().pending for user in users) and time.monotonic() < deadline:
        time.sleep(0.2)
    for url in urls:
        httpx.post(
            f"{url}/v1/search?user=early-0", json={"query": "Where?"}, headers=AUTHORIZED, timeout=PATIENCE_SECONDS
        )


def worker(running: ExitStack, store: str, settings: dict[str, str]) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "keepsay", "worker", "--store", store]
    process = running.enter_context(subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.DEVNULL))
    running.callback(process.kill)
    return process


def _client(number: int, urls: list[str], users: list[str], until: float, tally: Tally) -> None:
    """Half writes and half searches. A request that fails is repeated, on either server, until it is answered."""
    chance = random.Random(number)
    with httpx.Client(headers=AUTHORIZED, timeout=30) as http:
        for step in itertools.takewhile(lambda _: time.monotonic() < until, itertools.count()):
            user, subject, mark = chance.choice(users), chance.choice(SUBJECTS), f"{number}.{step}"
            text = f"{chance.choice(NEWS).format(subject)}. <{user}> {mark}"
            verb, body = chance.choice((("add", {"text": text}), ("search", {"query": f"What about {subject}?"})))
            while True:
                began = time.monotonic()
                try:
                    url = f"{chance.choice(urls)}/v1/{verb}?user={user}"
                    answer = http.post(url, json=body, headers={"Idempotency-Key": mark}).raise_for_status().json()
                    break
                except httpx.HTTPError as error:
                    is_outage = not isinstance(error, httpx.HTTPStatusError) or error.response.status_code == 503
                    if not is_outage or began > until + PATIENCE_SECONDS:
                        raise
                    tally.retries.append(verb)
                    time.sleep(0.05)
            tally.timings.append((verb, began, time.monotonic()))
            if verb == "add":
                tally.acknowledged.append((user, text))
            else:
                tally.leaks += (hit["text"] for hit in answer if f"<{user}>" not in hit["text"])


def _verdict(memory: Memory, users: list[str], tally: Tally, patience: float) -> dict[str, float]:
    """Waits for the worker that is left to finish all jobs, then compares the log with what was acknowledged."""
    deadline, stored, unfinished = time.monotonic() + patience, Counter[tuple[str, str]](), 0
    for user in users:
        own = memory.for_user(user)
        while (pending := own.status().pending) and time.monotonic() < deadline:
            time.sleep(0.2)
        unfinished += sum(pending.values())
        stored.update((user, event.text) for event in own.events(limit=10_000).items)
    acknowledged = Counter(tally.acknowledged)
    return {
        "acknowledged writes": len(tally.acknowledged),
        "repeated requests": len(tally.retries),
        "lost": (acknowledged - stored).total(),
        "doubled": (stored - acknowledged).total(),
        "leaked": len(tally.leaks),
        "unfinished jobs": unfinished,
    }


def _speed(tally: Tally, since: float, until: float, spent: Counter[str]) -> dict[str, float]:
    """After the warm-up, and before the first kill."""
    calm = [(verb, (ended - began) * 1000) for verb, began, ended in tally.timings if since <= ended < until]
    figures = {"requests a second": len(calm) / (until - since)}
    figures |= {f"CPU ms a request, {part}": 1000 * each / max(1, len(calm)) for part, each in spent.items()}
    for verb in ("add", "search"):
        if len(times := [milliseconds for each, milliseconds in calm if each == verb]) > 1:
            figures |= {
                f"{verb} p50 ms": statistics.median(times),
                f"{verb} p95 ms": statistics.quantiles(times, n=20)[-1],
            }
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--embedder", default=DEFAULT_EMBEDDER)
    parser.add_argument("--no-kills", dest="kills", action="store_false")
    for name, figure in run(**vars(parser.parse_args())).items():
        print(f"{name:<28}{round(figure, 1):,}")
