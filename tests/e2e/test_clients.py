"""Slow, stalled, vanished and simultaneous clients."""

import resource
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from harness.client import wait_until
from harness.networks import random_network

TABLE = "A,B\nyes,no\nno,yes\n"


def connect(daemon, head):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(30)
    connection.connect(("127.0.0.1", urlsplit(daemon.url).port))
    connection.sendall(head.encode())
    return connection


def await_open_requests(api, count):
    wait_until(lambda: f"pogd_open_requests {count + 1}\n" in api.get("/metrics"))


def test_stalled_clients_time_out_and_leave_nothing(start):
    daemon = start("--timeout", "1")
    api = daemon.api
    api.post("/v1/datasets?id=d", "A,B\n" + f"{'a' * 200},{'b' * 200}\n" * 60_000)
    upload = (
        "POST /v1/datasets/d/rows HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n\r\n"
    )
    heads = [
        "",
        "GET /healthz HT",
        upload + TABLE,
        upload + TABLE + "yes,no\n" * 200_000,
        "GET /v1/datasets/d/rows HTTP/1.1\r\nHost: localhost\r\n\r\n",
    ]
    with ExitStack() as stack:
        stalled = [stack.enter_context(connect(daemon, head)) for head in heads]
        api = daemon.client()
        await_open_requests(api, 0)
        assert api.get("/v1/datasets/d")["rows"] == 60_000
        assert [connection.recv(1) for connection in stalled[:4]] == [b""] * 4
        download = stalled[4].makefile("rb").read()
        assert download.startswith(b"HTTP/1.1 200") and not download.endswith(b"\r\n0\r\n\r\n")


def test_trickling_clients_are_dropped_and_a_steady_one_is_not(start):
    daemon = start("--timeout", "1")
    upload = "POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\nA,B\n"

    def trickle(head):
        with connect(daemon, head) as connection, pytest.raises(ConnectionError):
            for _ in range(100):
                connection.sendall(b"x")
                time.sleep(0.1)

    def steady():
        yield TABLE.encode()
        for _ in range(25):
            time.sleep(0.1)
            yield b"yes,no\n" * 100

    with ThreadPoolExecutor() as pool:
        dropped = pool.map(trickle, ["GET /healthz HTTP/1.1\r\nLong: ", upload])
        assert daemon.api.post("/v1/datasets", steady())["rows"] == 2502
        list(dropped)


def test_idle_connections_make_room_and_too_many_requests_are_told_so(daemon):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    api = daemon.api
    api.connection.timeout = 30  # half of --timeout
    with ExitStack() as stack:
        for _ in range(4100):
            stack.enter_context(connect(daemon, ""))
        assert api.get("/v1/jobs")["items"] == []
    head = "POST /v1/learn HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
    with ExitStack() as stack:
        for _ in range(4000):
            stack.enter_context(connect(daemon, head))
        api = daemon.client()
        await_open_requests(api, 4000)
        api.refused(503, "4000 open requests", "GET", "/v1/jobs")


def test_a_vanished_upload_is_not_half_applied(daemon):
    daemon.api.post("/v1/datasets?id=d", TABLE)
    for path in ["/v1/datasets", "/v1/datasets/d/rows"]:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n\r\n"
        connect(daemon, head + TABLE + "yes,no\n" * 400_000).close()
    await_open_requests(daemon.api, 0)
    daemon.restart()
    assert [item["rows"] for item in daemon.api.get("/v1/datasets")["items"]] == [2]


def test_an_upload_in_small_chunks_that_outruns_its_reader(daemon):
    table = TABLE.encode() + b"yes,no\n" * 3_000_000
    chunks = b"".join(b"3e8\r\n%b\r\n" % table[at : at + 1000] for at in range(0, 21_000_000, 1000))
    tail = b"%x\r\n%b\r\n0\r\n\r\n" % (len(table) - 21_000_000, table[21_000_000:])
    made = daemon.api.post("/v1/datasets", chunks + tail, {"Transfer-Encoding": "chunked"})
    assert made["rows"] == 3_000_002


@pytest.fixture
def session(daemon):
    sample = random_network(6, 2).sample(400, 1)
    daemon.api.post("/v1/datasets?id=d", sample.csv())
    daemon.api.post("/v1/sessions?id=s", {"dataset": "d"})
    return sample


def test_streams_resume_and_a_stalled_one_holds_nobody_up(daemon, session):
    api, path = daemon.api, "/v1/sessions/s/events"
    with connect(daemon, f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n"):
        with api.events(path) as events:
            first = next(events)
            for index in range(50):
                api.post("/v1/sessions/s/observations", session.row(index))
            assert any(state["rows"] == 450 for state in events)
        api.post("/v1/datasets/d/rows", session.row(0))
        with api.events(path, {"Last-Event-ID": str(first["version"])}) as events:
            assert next(events)["rows"] == 451
    await_open_requests(api, 0)


def test_a_stream_ends_with_its_session(daemon, session):
    with daemon.api.events("/v1/sessions/s/events") as events:
        next(events)
        daemon.api.delete("/v1/sessions/s")
        assert all(state["id"] == "s" for state in events)
    daemon.api.refused(404, "no session", "GET", "/v1/sessions/s/events")


def test_appends_reports_learning_and_deletes_at_once(daemon, session):
    """Each append is 400 rows, so a snapshot that is not a multiple of 400 is torn."""
    names, turns = sorted(session.states), range(12)

    def append(api):
        for _ in turns:
            api.post("/v1/datasets/d/rows", session.csv())

    def report(api):
        for turn in turns:
            finding = {"between": names[:2], "finding": "present", "source": f"s{turn}"}
            assert api.post("/v1/sessions/s/evidence", finding)["rows"] % 400 == 0

    def learn(api):
        for algorithm in ["auto", "pc", "ges", "tabu"] * 2:
            learned = api.post("/v1/learn", {"dataset": "d", "algorithm": algorithm})
            assert learned["rows_used"] % 400 == 0

    def churn(api):
        for turn in turns:
            made = api.post("/v1/sessions", {"dataset": "d", "count": 5 + turn})["id"]
            with api.events(f"/v1/sessions/{made}/events") as events:
                assert next(events)["rows"] % 400 == 0
                api.post(f"/v1/sessions/{made}/query", {"targets": names[:1]})
                api.delete(f"/v1/sessions/{made}")

    def contend(api):
        for _ in turns:
            assert api.send("POST", "/v1/datasets?id=x", TABLE).status in (201, 404, 409)
            assert api.send("POST", "/v1/datasets/x/rows", TABLE).status in (200, 404)
            assert api.send("POST", "/v1/learn", {"dataset": "x"}).status in (200, 422)
            assert api.send("DELETE", "/v1/datasets/x").status in (204, 404)

    roles = [append, append, report, learn, churn, contend, contend]
    with ThreadPoolExecutor(len(roles)) as pool:
        list(pool.map(lambda role: role(daemon.client()), roles))
    assert daemon.api.get("/v1/sessions/s")["rows"] == 400 * 25
    assert len(daemon.api.get("/v1/sessions/s/evidence")["items"]) == len(turns)


def test_a_small_cache_drops_datasets_and_brings_them_back(start):
    api = start("--memory", "2").api
    table = random_network(10, 3).sample(60_000, 1).csv()
    for number in range(8):
        api.post(f"/v1/datasets?id=d{number}", table)
    cached = api.get("/metrics").split("\npogd_cache_bytes ")[1].split()[0]
    assert 0 < int(cached) <= 2 << 20
    assert api.get("/v1/datasets/d0/rows").split() == table.decode().split()
