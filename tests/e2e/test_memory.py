"""What many large requests at once may cost."""

import gzip
import json
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from harness.client import wait_until
from harness.daemon import SANITIZED
from harness.networks import random_network

GZIP = {"Content-Encoding": "gzip"}
MIB = 1 << 20


def objects(mebibytes):
    """JSON that takes some 80 times its size once it is parsed."""
    return b"[" + b"{}," * (mebibytes * MIB // 3) + b"{}]"


def metric(api, name):
    return int(api.get("/metrics").split(f"\n{name} ")[1].split()[0])


def test_json_is_held_to_the_memory_limit_alone_and_together(start):
    daemon = start("--memory", "32")
    path, packed = "/v1/graphs/compare", gzip.compress(objects(15), 1)
    daemon.api.refused(422, "memory limit of 32 MiB", "POST", path, packed, GZIP)
    with ThreadPoolExecutor(40) as pool:
        replies = pool.map(lambda _: daemon.client().send("POST", path, packed, GZIP), range(40))
        assert {reply.status for reply in replies} <= {422, 429}
    assert SANITIZED or daemon.memory("VmHWM") < 400 * MIB
    graph = {"directed": [[f"a{i}", f"b{i}"] for i in range(1000)]}
    assert daemon.api.post(path, {"graph": graph, "truth": graph})["shd"] == 0


def test_large_bodies_fill_their_limit_and_small_ones_still_pass(start):
    daemon = start("--memory", "32")
    head = b"POST /v1/learn HTTP/1.1\r\nHost: localhost\r\nContent-Length: 16777216\r\n\r\n"
    with ExitStack() as stack:
        for size in [15 * MIB] * 9 + [MIB] * 20 + [MIB // 8] * 20:
            stalled = socket.create_connection(("127.0.0.1", daemon.api.connection.port))
            stack.enter_context(stalled).sendall(head + b" " * size)
        daemon.api.refused(429, "limit of 128 MiB", "POST", "/v1/learn", b" " * (15 * MIB))
        assert daemon.api.post("/v1/datasets", "A,B\nyes,no\n")["rows"] == 1


def test_a_route_that_reads_no_body_holds_none(api):
    api.refused(413, "no body", "GET", "/healthz", b" " * MIB)
    assert api.ok("GET", "/healthz", gzip.compress(b" " * MIB), GZIP)


def test_datasets_that_sessions_hold_count_towards_the_cache(start):
    daemon = start("--memory", "4")
    api, sample = daemon.api, random_network(10, 3).sample(10_000, 1)
    head, rows = sample.csv().split(b"\n", 1)

    def within_limit():
        """It need not be while a background check holds an older dataset."""
        return MIB // 2 < metric(api, "pogd_cache_bytes") <= 4 * MIB

    api.post("/v1/candidate-sets?id=c", {"pog": {"undirected": [sorted(sample.states)[:2]]}})
    for name in "abcdef":
        api.post(f"/v1/datasets?id={name}", head + b"\n" + rows)
        api.post(f"/v1/sessions?id={name}", {"dataset": name, "candidate_set": "c"})
        api.post(f"/v1/datasets/{name}/rows", head + b"\n" + rows * 9)
        wait_until(within_limit)
    daemon.restart()
    for name in "abcdef":
        assert api.get(f"/v1/sessions/{name}")["rows"] == 100_000
        wait_until(within_limit)


@pytest.mark.skipif(SANITIZED, reason="sanitizers reserve terabytes of addresses")
def test_under_a_cap_on_memory_it_refuses_and_recovers(start):
    daemon = start("--memory", "4096")
    api, learning = daemon.api, {"dataset": "d", "algorithm": "hc"}
    api.post("/v1/datasets?id=d", random_network(20, 1).sample(20_000, 1).csv())
    right = api.post("/v1/learn", learning)["dag"]
    cap = daemon.memory("VmSize") + 200 * MIB
    resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (cap, cap))
    large = ("/v1/graphs/compare", gzip.compress(objects(15), 1), GZIP)
    api.refused(503, "memory", "POST", *large)
    assert api.post("/v1/learn", learning)["dag"] == right


def test_large_calls_take_turns_under_a_cap_that_they_would_pass_together(start):
    daemon = start("--memory", "32", "--threads", "2")
    api, learning = daemon.api, {"dataset": "d", "algorithm": "exact", "max_parents": 2}
    api.post("/v1/datasets?id=d", random_network(20, 1).sample(40, 1).csv())  # 20 MiB a call
    right = api.post("/v1/learn", learning)["dag"]
    if not SANITIZED:
        cap = daemon.memory("VmData") + 5 * resource.getrlimit(resource.RLIMIT_STACK)[0] + 48 * MIB
        resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (cap, cap))
    jobs = [api.post("/v1/learn", learning, {"Prefer": "respond-async"})["id"] for _ in "ab"]
    with ThreadPoolExecutor(4) as pool:
        learned = pool.map(lambda _: daemon.client().post("/v1/learn", learning), range(4))
        assert [each["dag"] for each in learned] == [right] * 4
    assert [api.await_job(job)["result"]["dag"] for job in jobs] == [right] * 2
    assert SANITIZED or daemon.memory("VmHWM") < 56 * MIB
    wait_until(lambda: metric(api, "pogd_working_bytes") == 0)


def test_work_that_fits_on_one_thread_is_not_refused_on_many(start):
    table = random_network(300, 1).sample(20, 1).csv()
    learning = {"dataset": "d", "algorithm": "hc", "bootstrap": 16}
    edges = []
    for flags in ["--threads", "1"], ["--threads", "16", "--memory", "32"]:
        api = start(*flags).api
        api.post("/v1/datasets?id=d", table)
        edges.append(api.post("/v1/learn", learning)["edges"])
    assert edges[0] == edges[1]


def test_caches_give_way_before_work_is_refused(start):
    table, sets = random_network(120, 1).sample(2000, 1).csv(), []
    for mebibytes in "32", "2000":
        api = start("--memory", mebibytes, "--threads", "2").api
        api.check = None
        api.post("/v1/datasets?id=d", table)
        sets.append(api.post("/v1/candidate-sets", {"dataset": "d"})["candidates"])
    assert sets[0] == sets[1]


def test_graph_tools_wait_for_memory_though_they_begin_as_quick_calls(start):
    daemon = start("--memory", "32")
    edges = [[f"a{i}", f"b{j}"] for i in range(250) for j in range(250)]
    body = json.dumps({"graph": {"directed": edges}, "between": [["a0"], ["a1"]]})
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda _: daemon.client().post("/v1/graphs/separation", body), range(6))
        assert [each["separated"] for each in replies] == [True] * 6


def test_an_upload_that_fits_on_one_thread_is_not_refused_on_many(start):
    head = ",".join(f"V{column}" for column in range(8)) + "\n"
    rows = "".join(f"{row}.5," * 7 + f"{row}.5\n" for row in range(80_000))
    api = start("--threads", "8", "--memory", "40").api
    assert api.post("/v1/datasets", head + rows)["rows"] == 80_000
