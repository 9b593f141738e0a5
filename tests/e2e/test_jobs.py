"""Long calls in the background."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from harness.client import wait_until
from harness.networks import random_network

ASYNC = {"Prefer": "respond-async"}
QUICK = {"dataset": "d", "algorithm": "hc"}
ENDLESS = {"dataset": "d", "effort": 100, "bootstrap": 1000}


@pytest.fixture
def api(daemon):
    daemon.api.post("/v1/datasets?id=d", random_network(30, 1).sample(1000, 1).csv())
    return daemon.api


def test_a_job_gives_the_direct_reply_and_outlives_a_restart(daemon, api):
    started = api.ok("POST", "/v1/learn", QUICK, ASYNC | {"Idempotency-Key": "k"})
    job = started.body["id"]
    assert (started.status, started.headers["Location"]) == (202, f"/v1/jobs/{job}")
    done = api.await_job(job)
    assert (done["status"], done["progress"]) == ("done", 1)
    assert done["result"]["dag"] == api.post("/v1/learn", QUICK)["dag"]
    daemon.restart(signal.SIGKILL)
    assert api.post("/v1/learn", QUICK, ASYNC | {"Idempotency-Key": "k"}) == done
    assert api.get(f"/v1/jobs/{job}/result") == done["result"]
    api.delete(f"/v1/jobs/{job}")
    assert api.get("/v1/jobs")["items"] == []


def test_a_job_seen_done_is_deleted_while_others_list(daemon, api):
    def churn(client):
        for _ in range(30):
            job = client.post("/v1/graphs/pog", {"graph": {}}, ASYNC)["id"]
            while client.get(f"/v1/jobs/{job}")["status"] != "done":
                client.get("/v1/jobs")
            assert client.send("DELETE", f"/v1/jobs/{job}").status == 204

    api.check = None
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(churn, [daemon.client() for _ in range(4)]))


def test_bad_input_is_refused_at_once_or_fails_the_job(api):
    api.refused(422, "algoritm", "POST", "/v1/learn", {"dataset": "d", "algoritm": "hc"}, ASYNC)
    job = api.await_job(api.post("/v1/learn", {"dataset": "absent"}, ASYNC)["id"])
    assert job["status"] == "failed" and "absent" in job["error"]["detail"]
    api.refused(422, "absent", "GET", f"/v1/jobs/{job['id']}/result")


def test_running_and_queued_jobs_are_cancelled(start):
    api = start("--threads", "2").api
    api.post("/v1/datasets?id=d", random_network(30, 1).sample(1000, 1).csv())
    jobs = [api.post("/v1/learn", ENDLESS, ASYNC)["id"] for _ in range(3)]
    phases = ["running", "running", "queued"]
    wait_until(lambda: [job["status"] for job in api.get("/v1/jobs")["items"]] == phases)
    api.refused(409, "not ended", "GET", f"/v1/jobs/{jobs[0]}/result")
    for job in reversed(jobs):
        assert api.delete(f"/v1/jobs/{job}")["status"] == "cancelled"
        assert api.get(f"/v1/jobs/{job}")["status"] == "cancelled"


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_job_says_so(daemon, api, how):
    job = api.post("/v1/learn", ENDLESS, ASYNC)["id"]
    daemon.restart(how)
    state = api.get(f"/v1/jobs/{job}")
    assert state["status"] == "failed" and "interrupted" in state["error"]["detail"]


def test_a_time_limit_ends_the_wait_in_the_queue(api):
    def open_requests(count):
        wait_until(lambda: f"pogd_open_requests {count + 1}\n" in api.get("/metrics"))

    with ExitStack() as stack:
        for _ in range(16):
            stack.enter_context(closing(api.connect())).request(
                "POST", "/v1/learn", json.dumps(ENDLESS)
            )
        open_requests(16)
        api.refused(422, "while it waited", "POST", "/v1/learn?time_limit=0.01", ENDLESS)
    open_requests(0)


def test_a_time_limit_ends_a_job_that_is_still_queued(start):
    api = start("--threads", "2").api
    api.post("/v1/datasets?id=d", random_network(30, 1).sample(1000, 1).csv())
    ahead = [api.post("/v1/learn", ENDLESS, ASYNC)["id"] for _ in range(3)]
    job = api.await_job(api.post("/v1/learn?time_limit=0.02", QUICK, ASYNC)["id"])
    assert job["error"]["code"] == "time_limit"
    assert api.get(f"/v1/jobs/{ahead[-1]}")["status"] == "queued"


def test_a_time_limit_ends_the_work(api):
    api.refused(422, "time_limit", "POST", "/v1/learn?time_limit=0.05", ENDLESS)
    job = api.await_job(api.post("/v1/learn?time_limit=0.05", ENDLESS, ASYNC)["id"])
    assert job["error"]["code"] == "time_limit"


def test_work_stops_when_its_client_leaves(daemon, api):
    connection = api.connect()
    connection.request("POST", "/v1/learn", json.dumps(ENDLESS))
    wait_until(lambda: "pogd_open_requests 2" in api.get("/metrics"))
    connection.close()
    wait_until(lambda: '"code":"cancelled"' in daemon.log.read_text())


def test_a_full_queue_is_a_429(api):
    for _ in range(256):
        api.post("/v1/learn", ENDLESS, ASYNC)
    api.refused(429, "256 unfinished jobs", "POST", "/v1/learn", ENDLESS, ASYNC)
