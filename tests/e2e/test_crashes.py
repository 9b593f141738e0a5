"""Kills the daemon under writers that retry. POGD_CRASH_ROUNDS sets how many times."""

import http.client
import itertools
import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness.client import Client

ROUNDS = int(os.environ.get("POGD_CRASH_ROUNDS", "6"))
ROUNDS_ON_ONE_FILE = 10
CANDIDATES = {"candidates": [{"directed": [["A", "B"]]}, {"directed": [["B", "A"]]}]}
UPLOAD_ROWS = 70_000  # several chunks, staged in transactions of their own


def post_until_acknowledged(daemon, path, body, key):
    while True:
        assert daemon.up.wait(60)
        client = Client(daemon.url)
        try:
            return client.post(path, body, {"Idempotency-Key": key})
        except (OSError, http.client.HTTPException):
            time.sleep(0.005)
        finally:
            client.connection.close()


def table(tag, rows):
    return "Tag,A,B\n" + f"{tag},yes,no\n" * rows


def write_until(finished, daemon, kind, writer):
    """Returns what was acknowledged: each tag, and how often it should be stored."""
    acknowledged = Counter()
    for number in itertools.takewhile(lambda _: not finished.is_set(), itertools.count()):
        tag = f"{kind}-{writer}-{number}"
        path, body, count = {
            "row": ("/v1/sessions/s/observations", {"Tag": tag, "A": "no", "B": "no"}, 1),
            "upload": ("/v1/datasets/d/rows", table(tag, UPLOAD_ROWS), UPLOAD_ROWS),
            "dataset": ("/v1/datasets", table(tag, UPLOAD_ROWS), 1),
            "report": (
                "/v1/sessions/s/evidence",
                {"between": ["A", "B"], "finding": "present", "source": tag},
                1,
            ),
        }[kind]
        post_until_acknowledged(daemon, path, body, tag)
        acknowledged[tag] = count
        time.sleep(0.05 if kind in ("upload", "dataset") else 0.001)
    return acknowledged


def listed(api, path):
    after = 0
    while after is not None:
        page = api.get(f"{path}?limit=1000&after={after}")
        yield from page["items"]
        after = page["next"]


def stored(api):
    def tags(dataset):
        lines = api.get(f"/v1/datasets/{dataset}/rows").splitlines()
        column = lines[0].split(",").index("Tag")
        return Counter(line.split(",")[column] for line in lines[1:])

    found = tags("d")
    found.update(report["source"] for report in listed(api, "/v1/sessions/s/evidence"))
    for dataset in listed(api, "/v1/datasets"):
        if dataset["id"] != "d":
            ((tag, rows),) = tags(dataset["id"]).items()
            assert rows == UPLOAD_ROWS
            found[tag] += 1
    return found


def crash_repeatedly(daemon, rounds, moments):
    api, finished = daemon.api, threading.Event()
    api.check = None
    daemon.up = threading.Event()
    daemon.up.set()
    variables = [{"name": name, "states": ["no", "yes"]} for name in "AB"]
    api.post("/v1/datasets?id=d", {"variables": [*variables, {"name": "Tag", "role": "ignore"}]})
    api.post("/v1/candidate-sets?id=c", CANDIDATES)
    api.post("/v1/sessions?id=s", {"dataset": "d", "candidate_set": "c"})
    kinds = ["row", "row", "row", "report", "report", "upload", "dataset"]
    with ThreadPoolExecutor(len(kinds)) as pool:
        writers = [pool.submit(write_until, finished, daemon, k, i) for i, k in enumerate(kinds)]
        try:
            for _ in range(rounds):
                time.sleep(moments.uniform(0.01, 0.15))
                daemon.up.clear()
                daemon.restart(signal.SIGKILL)
                daemon.up.set()
        finally:
            finished.set()
        acknowledged = sum((writer.result() for writer in writers), Counter())
    assert {tag.split("-")[0] for tag in acknowledged} == set(kinds)
    state = api.get("/v1/sessions/s")
    daemon.restart(signal.SIGKILL)
    assert stored(api) == acknowledged
    reloaded = api.get("/v1/sessions/s")
    assert (reloaded["version"], reloaded["rows"]) == (state["version"], state["rows"])


def test_every_acknowledged_write_is_there_exactly_once(start):
    moments = random.Random(1)
    for done in range(0, ROUNDS, ROUNDS_ON_ONE_FILE):
        with start() as daemon:
            crash_repeatedly(daemon, min(ROUNDS_ON_ONE_FILE, ROUNDS - done), moments)
