"""What holds for every route."""

import gzip
import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.daemon import ROOT

TABLE = "A,B\nyes,no\nno,yes\n"


def test_health(api):
    assert api.get("/healthz") == api.get("/readyz") == {"status": "ok"}


def test_unknown_routes_methods_and_parameters_are_named(api):
    api.refused(404, "/v1/nothing", "GET", "/v1/nothing")
    api.refused(405, "takes GET", "POST", "/healthz", "a body")
    api.refused(422, '"limt" is not known', "GET", "/v1/jobs?limt=1")
    api.refused(422, "given twice", "GET", "/v1/jobs?limit=1&limit=2")
    api.refused(422, "from 1 to 1000", "GET", "/v1/jobs?limit=0")
    api.refused(404, 'no job "a/"b"', "GET", "/v1/jobs/a%2F%22b")
    api.refused(400, "NUL", "GET", "/v1/jobs/a%00b")


def test_metrics_count_requests(daemon):
    daemon.api.get("/healthz")
    line = 'pogd_requests_total{method="GET",route="/healthz",status="2xx"} 1\n'
    assert line in daemon.api.get("/metrics")


@pytest.mark.parametrize(
    ("status", "words", "body"),
    [
        (400, "line 2, column", '{\n"graph": }'),
        (400, "duplicate", '{"graph": {}, "graph": {}}'),
        (400, "broken", b'{"graph": "\xff"}'),
        (422, "column 43: The number is too large", '{"graph": {}, "limit": 18446744073709551615}'),
        (422, "may not hold", {"graph": "A\0"}),
        (422, "graph must be an object or a string", {"graph": 1}),
        (422, "graph is required", ""),
        (422, "limt is not a known field", {"graph": {}, "limt": 1}),
        (422, "limit must be an integer", {"graph": {}, "limit": 1.5}),
        (
            422,
            "graph.directed[1][0] must be a string",
            {"graph": {"directed": [["A", "B"], [1, "B"]]}},
        ),
    ],
)
def test_a_bad_body_names_its_place(api, status, words, body):
    api.refused(status, words, "POST", "/v1/graphs/dags", body)


def test_a_length_is_in_characters(api):
    def named(length):
        return {"candidates": [{"name": "é" * length, "directed": [["A", "B"]]}]}

    assert api.post("/v1/candidate-sets", named(200))["candidates"][0]["name"] == "é" * 200
    api.refused(422, "has 201 characters", "POST", "/v1/candidate-sets", named(201))


def test_ids_are_chosen_once_and_lists_are_paged(daemon):
    api = daemon.api
    for name in "cab":
        assert (
            api.ok("POST", f"/v1/datasets?id={name}", TABLE).headers["Location"]
            == f"/v1/datasets/{name}"
        )
    api.refused(409, 'dataset "a"', "POST", "/v1/datasets?id=a", TABLE)
    api.refused(422, "?id=", "POST", "/v1/datasets?id=a%0D%0Ab", TABLE)
    first = api.get("/v1/datasets?limit=2")
    second = api.get(f"/v1/datasets?limit=2&after={first['next']}")
    assert [item["id"] for item in first["items"] + second["items"]] == ["c", "a", "b"]
    assert second["next"] is None


def test_a_repeated_key_changes_nothing_even_after_a_restart(daemon):
    api, large = daemon.api, TABLE + "yes,no\n" * 200_000
    made = api.post("/v1/datasets", large, {"Idempotency-Key": "make"})
    rows = f"/v1/datasets/{made['id']}/rows"
    added = api.post(rows, TABLE, {"Idempotency-Key": "add"})
    daemon.restart(signal.SIGKILL)
    assert api.post("/v1/datasets", large, {"Idempotency-Key": "make"})["id"] == made["id"]
    assert api.post(rows, TABLE, {"Idempotency-Key": "add"}) == added
    api.refused(
        422,
        "Idempotency-Key",
        "POST",
        "/v1/datasets",
        large + "no,no\n",
        {"Idempotency-Key": "make"},
    )
    api.refused(422, "Idempotency-Key", "POST", "/v1/datasets", TABLE, {"Idempotency-Key": "add"})
    assert [item["rows"] for item in api.get("/v1/datasets")["items"]] == [200_004]


def test_racing_repeats_write_once(daemon):
    daemon.api.post("/v1/datasets?id=d", TABLE)

    def append(_):
        return daemon.client().post("/v1/datasets/d/rows", TABLE, {"Idempotency-Key": "k"})["batch"]

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(append, range(16)))) == 1
    assert daemon.api.get("/v1/datasets/d")["rows"] == 4


def test_a_failed_write_leaves_its_key_free(api):
    key = {"Idempotency-Key": "retry"}
    assert api.send("POST", "/v1/datasets", "A,B\n1\n", key).status in (400, 422)
    assert api.post("/v1/datasets", TABLE, key)["rows"] == 2


def test_gzip_is_inflated_and_a_bomb_is_refused(api):
    packed = {"Content-Encoding": "gzip"}
    two_members = gzip.compress(TABLE.encode()) + gzip.compress(b"no,no\n")
    assert api.post("/v1/datasets", two_members, packed)["rows"] == 3
    api.refused(400, "cut off", "POST", "/v1/datasets", two_members[:-4], packed)
    api.refused(400, "not valid gzip", "POST", "/v1/datasets", TABLE, packed)
    api.refused(415, "gzip", "POST", "/v1/datasets", TABLE, {"Content-Encoding": "br"})
    filler = gzip.compress(b"\n" * (1 << 20)) * 4000
    api.refused(413, "inflates", "POST", "/v1/learn", filler, packed)
    api.refused(
        413, "inflates", "POST", "/v1/datasets", gzip.compress(TABLE.encode()) + filler, packed
    )


def test_a_large_body_is_refused_by_its_length_or_as_it_comes(daemon):
    announced = {"Content-Length": str(1 << 40)}
    daemon.client().refused(413, "16 MiB", "POST", "/v1/learn", b"", announced)
    daemon.api.refused(413, "16 MiB", "POST", "/v1/learn", iter([b" " * (1 << 20)] * 17))
    assert daemon.api.get("/healthz")


def test_the_served_contract_is_the_one_in_the_tree(api):
    assert api.get("/openapi.yaml") == (ROOT / "openapi.yaml").read_text()
    assert api.get("/schema/jobs.json") == json.loads((ROOT / "schema/jobs.json").read_text())
