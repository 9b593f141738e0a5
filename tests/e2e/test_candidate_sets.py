import itertools

import pytest

SETS = "/v1/candidate-sets"


def clique(size):
    return {"undirected": list(itertools.combinations("ABCDEFGH"[:size], 2))}


def edge_sets(reply):
    return {tuple(map("".join, candidate["directed"])) for candidate in reply["candidates"]}


def test_a_list_in_any_format(api):
    candidates = [
        {"name": "mine", "directed": [["A", "B"]], "prior": 2},
        {"model": "[B][A|B]"},
        {"csv": "from,to\nB,C\nD,\n"},
    ]
    reply = api.ok("POST", SETS, {"candidates": candidates})
    made = reply.body
    assert reply.status == 201 and api.get(f"{SETS}/{made['id']}") == made
    assert made["candidates"][0] == {
        "name": "mine",
        "prior": 0.5,
        "class": 0,
        "nodes": ["A", "B", "C", "D"],
        "directed": [["A", "B"]],
        "undirected": [],
    }
    assert [candidate["class"] for candidate in made["candidates"]] == [0, 0, 1]
    assert (made["count"], made["class_count"], made["disputed_pairs"]) == (3, 2, 2)
    assert api.post(SETS, {"candidates": made["candidates"]})["candidates"] == made["candidates"]
    alone = api.post(SETS, {"candidates": [{"directed": [["B", "A"]]}]})
    assert alone["candidates"][0]["name"] == made["candidates"][1]["name"]
    assert api.get(f"{SETS}/{made['id']}/candidates/1") == made["candidates"][1]
    assert api.get(f"{SETS}/{made['id']}/candidates/2?format=model") == "[A][B][D][C|B]"
    api.refused(404, "0 to 2", "GET", f"{SETS}/{made['id']}/candidates/3")


def test_a_pog(api):
    made = api.post(SETS, {"pog": {"undirected": [["A", "B"], ["B", "C"]]}})
    assert edge_sets(made) == {("AB", "BC"), ("BA", "BC"), ("BA", "CB")}
    assert not made["sampled"] and made["next"] is None


def test_a_large_class_is_refused_or_sampled_and_paged(daemon):
    api = daemon.api
    api.check = None  # Validating a thousand graphs takes seconds.
    api.refused(422, "5040 DAGs", "POST", SETS, {"pog": clique(7)})
    first = api.post(SETS, {"pog": clique(7), "sample": 1100})
    assert (len(first["candidates"]), first["next"], first["sampled"]) == (1000, 1000, True)
    assert "5040" in first["warnings"][0]
    daemon.restart()
    assert api.get(f"{SETS}/{first['id']}") == first
    rest = api.get(f"{SETS}/{first['id']}?after=1000")
    assert rest["next"] is None and len(edge_sets(first) | edge_sets(rest)) == 1100


def test_a_dataset(api):
    rows = [f"{a},{a},{c}\n" for a in "xy" for c in "xy"] * 30 + ["x,y,x\n", "y,x,y\n"]
    dataset = api.post("/v1/datasets", "A,B,C\n" + "".join(rows))["id"]
    assert edge_sets(api.post(SETS, {"dataset": dataset, "count": 1})) == {("AB",), ("BA",)}
    assert api.post(SETS, {"dataset": dataset})["count"] == 25
    banned = api.post(SETS, {"dataset": dataset, "count": 1, "forbidden": [["A", "B"]]})
    assert edge_sets(banned) == {("BA",)}
    both = {"dataset": dataset, "required": [["A", "B"]], "forbidden": [["A", "B"]]}
    api.refused(422, '"A" -> "B" is both', "POST", SETS, both)


def test_list_and_delete(daemon):
    api = daemon.api
    for name in "abc":
        api.post(f"{SETS}?id={name}", {"pog": clique(2)})
    api.refused(409, '"a"', "POST", f"{SETS}?id=a", {"pog": clique(2)})
    api.delete(f"{SETS}/b")
    api.refused(404, '"b"', "GET", f"{SETS}/b")
    assert api.post(f"{SETS}?id=b", {"pog": clique(3)})["count"] == 6
    listed = [(item["id"], item["count"]) for item in api.get(SETS)["items"]]
    assert listed == [("a", 2), ("c", 2), ("b", 6)]


@pytest.mark.parametrize(
    "body, words",
    [
        ({}, "one of"),
        ({"candidates": []}, "candidates"),
        ({"candidates": [{}], "pog": {}}, "does not go with"),
        ({"pog": {}, "count": 5}, "count: "),
        ({"dataset": "absent"}, "dataset: "),
        ({"candidates": [{}, {"directed": [["A", "A"]]}]}, 'candidates[1]: The edge "A" -> "A"'),
        ({"candidates": [{"model": "[A|C][B|A][C|B]"}]}, '"A" -> "B" -> "C" -> "A"'),
        ({"candidates": [{"nodes": ["A"]}, {}]}, "candidates[1]: This is the same DAG"),
        ({"candidates": [{"name": "x"}, {"name": "x", "model": "[A][B|A]"}]}, '"x"'),
        ({"candidates": [clique(2)]}, "undirected"),
        ({"candidates": [{"prior": -1}]}, "prior"),
        ({"candidates": [{"prior": 0}]}, "prior"),
        ({"candidates": [{}] * 4097}, "4096"),
        ({"pog": {"nodes": list(map(str, range(2001)))}}, "2000"),
        ({"pog": {"undirected": ["AB", "BC"]}}, "pog"),
    ],
)
def test_bad_input_stores_nothing(api, body, words):
    api.refused(422, words, "POST", f"{SETS}?id=refused", body)
    api.refused(404, "refused", "GET", f"{SETS}/refused")


def test_a_set_in_use_stays_and_one_made_for_a_session_goes_with_it(api):
    dataset = api.post("/v1/datasets", "A,B\nx,x\ny,y\n")["id"]
    first = api.post("/v1/sessions", {"dataset": dataset})
    path = f"{SETS}/{first['candidate_set']}"
    second = api.post("/v1/sessions", {"candidate_set": first["candidate_set"]})
    api.delete(f"/v1/sessions/{first['id']}")
    assert api.get(path)["transient"]
    api.refused(409, second["id"], "DELETE", path)
    api.delete(f"/v1/sessions/{second['id']}")
    api.refused(404, first["candidate_set"], "GET", path)
