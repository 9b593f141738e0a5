"""Fails each allocation and each write of a request in turn, with tests/faults/saboteur.c."""

import ctypes
import http.client
import mmap
import os
import re
import sqlite3
from contextlib import closing

import pytest

from harness.client import wait_until
from harness.daemon import BINARY, SANITIZED

TABLE = "Id,A,B,C\n" + "".join(f"p{i},{i % 2},{i % 2},{i % 3}\n" for i in range(30))
DAGS = [{"directed": [["A", "B"]]}, {"directed": [["B", "A"]]}, {"directed": [["B", "C"]]}]
REPORT = {"between": ["A", "B"], "finding": "forward"}
SETUP = [
    ("/v1/datasets?id=d&key=Id", TABLE),
    ("/v1/candidate-sets?id=c", {"candidates": DAGS}),
    ("/v1/sessions?id=s", {"dataset": "d", "candidate_set": "c"}),
    ("/v1/networks?id=n", {"dataset": "d", "graph": DAGS[0]}),
]
STATE = ["/v1/datasets/d", "/v1/datasets/d/rows", "/v1/sessions/s", "/v1/sessions/s/evidence"]
LISTS = ["/v1/datasets", "/v1/candidate-sets", "/v1/sessions", "/v1/networks"]

# Each gives the nth request of its kind, so that every attempt has something new to do.
WRITES = {
    "upload": lambda n: ("POST", "/v1/datasets", TABLE),
    "append": lambda n: ("POST", "/v1/datasets/d/rows", f"Id,A,B,C\nq{n},0,1,2\n"),
    "observe": lambda n: ("POST", "/v1/sessions/s/observations", {"Id": f"q{n}", "A": 1, "B": 0}),
    "correct": lambda n: ("PUT", "/v1/datasets/d/rows/p1", {"A": 1, "B": 1, "C": f"c{n}"}),
    "report": lambda n: ("POST", "/v1/sessions/s/evidence", REPORT | {"source": f"s{n}"}),
    "candidates": lambda n: ("POST", "/v1/candidate-sets", {"candidates": DAGS}),
    "session": lambda n: ("POST", "/v1/sessions", {"dataset": "d", "candidate_set": "c"}),
    "network": lambda n: ("POST", "/v1/networks", {"dataset": "d", "graph": DAGS[0]}),
}
READS = {
    "learn": ("POST", "/v1/learn", {"dataset": "d"}),
    "pc": ("POST", "/v1/learn", {"dataset": "d", "algorithm": "pc"}),
    "dags": ("POST", "/v1/graphs/dags", {"graph": {"undirected": [["A", "B"], ["B", "C"]]}}),
    "query": ("POST", "/v1/networks/n/query", {"given": {"B": "1"}}),
    "average": ("POST", "/v1/sessions/s/query", {"given": {"B": "1"}}),
}


class Plan(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in ("allocations", "writes", "disk_full")]


@pytest.fixture
def victim(start, tmp_path):
    path = tmp_path / "plan"
    path.write_bytes(bytes(ctypes.sizeof(Plan)))
    env = {
        "LD_PRELOAD": str(BINARY.parent / "tests/saboteur.so"),
        "POGD_SABOTAGE": str(path),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
    daemon = start("--threads", "1", "--memory", "1", env=env)
    daemon.api.check = None
    with path.open("r+b") as file:
        daemon.plan = Plan.from_buffer(mmap.mmap(file.fileno(), 0))
    for address, body in SETUP:
        daemon.api.post(address, body)
    return daemon


def settled(body):
    """Without what may differ between two right answers."""
    if not isinstance(body, dict):
        return body
    of_the_background_check = ("checked_rows", "checking", "challenger", "warnings")
    unsettled = ("policy", "seconds", "version", *of_the_background_check)
    return {key: value for key, value in body.items() if key not in unsettled}


def snapshot(api):
    return [settled(api.get(path)) for path in STATE + LISTS]


def attempt(daemon, fault, position, *request):
    """The reply, or None if the connection was cut; and whether the fault was reached."""
    setattr(daemon.plan, fault, position)
    try:
        reply = daemon.api.send(*request)
    except (OSError, http.client.HTTPException):
        assert fault == "allocations"
        reply = None
    reached = getattr(daemon.plan, fault) <= 0
    setattr(daemon.plan, fault, 0)
    assert reply is None or reply.status < 300 or reply.status == 503, reply.data
    return reply, reached


def positions():
    """Every early one, and then ever fewer: the late ones repeat the same code."""
    position = 1
    while True:
        yield position
        position += 1 + position // (25 if SANITIZED else 150)


def assert_disk_agrees(daemon):
    memory = snapshot(daemon.api)
    daemon.restart()
    assert snapshot(daemon.api) == memory
    with closing(sqlite3.connect(f"file:{daemon.db}?mode=ro", uri=True)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def progress(api):
    """A number that each kind of write raises by the same amount every time."""
    lists = [*LISTS, "/v1/sessions/s/evidence"]
    items = sum(len(api.get(f"{path}?limit=1000")["items"]) for path in lists)
    rows = api.get("/v1/datasets/d/rows")
    corrected = re.search(r",c(\d+)", rows)
    return items + rows.count("\n") + (int(corrected[1]) + 1 if corrected else 0)


@pytest.mark.parametrize("fault", ["allocations", "writes"])
@pytest.mark.parametrize("kind", WRITES)
def test_a_write_that_fails_is_whole_or_absent_and_its_retry_lands_once(victim, kind, fault):
    api, failures = victim.api, 0
    before = progress(api)
    api.ok(*WRITES[kind](0))
    step = progress(api) - before
    assert step > 0
    for number, position in enumerate(positions(), 1):
        before += step
        request = (*WRITES[kind](number), {"Idempotency-Key": str(number)})
        reply, reached = attempt(victim, fault, position, *request)
        failures += reply is not None and reply.status == 503
        assert progress(api) - before in ((step,) if reply and reply.status < 300 else (0, step))
        api.ok(*request)
        assert progress(api) - before == step
        if not reached:
            break
    assert failures > 0
    assert_disk_agrees(victim)


@pytest.mark.parametrize("kind", READS)
def test_a_computation_short_of_memory_is_right_or_refused(victim, kind):
    right = settled(victim.api.ok(*READS[kind]).body)
    for position in positions():
        reply, reached = attempt(victim, "allocations", position, *READS[kind])
        assert reply is None or reply.status == 503 or settled(reply.body) == right
        if not reached:
            break
    assert position > 3


@pytest.mark.parametrize("path", ["/v1/sessions/s", "/v1/networks/n"])
def test_loading_short_of_memory_is_right_or_refused(victim, path):
    api = victim.api
    api.post("/v1/sessions/s/evidence", REPORT)
    right = settled(api.get(path))
    # Larger than the cache, so using it drives all else out.
    api.post("/v1/datasets?id=ballast", "A,B,C,D,E,F,G,H\n" + "0,1,0,1,0,1,0,1\n" * 140_000)
    for position in positions():
        api.get("/v1/datasets/ballast")
        reply, reached = attempt(victim, "allocations", position, "GET", path)
        assert reply is None or reply.status == 503 or settled(reply.body) == right
        assert settled(api.get(path)) == right
        if not reached:
            break
    assert position > 15


def test_a_full_disk_refuses_writes_serves_reads_and_recovers(victim):
    api = victim.api
    before = snapshot(api)
    victim.plan.disk_full = 1
    for write in WRITES.values():
        api.refused(503, "full", *write(0))
    api.refused(503, "full", "DELETE", "/v1/networks/n")
    assert api.send("DELETE", "/v1/networks/absent").status in (404, 503)
    api.refused(503, "database", "GET", "/readyz")
    assert snapshot(api) == before
    victim.plan.disk_full = 0
    # Readiness must come back by itself: a balancer sends no writes to a server that is not ready.
    wait_until(lambda: api.send("GET", "/readyz").status == 200)
    for number, write in enumerate(WRITES.values()):
        api.ok(*write(number))
    assert_disk_agrees(victim)
