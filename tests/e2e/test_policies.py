"""The policy cache, and the advice that sessions get from it."""

import sqlite3
from contextlib import closing
from itertools import combinations

import pytest


def chain(api, names):
    """The DAGs of an undirected path: one for each choice of root."""
    pog = {"undirected": list(zip(names, names[1:], strict=False))}
    return api.post("/v1/candidate-sets", {"pog": pog})["id"]


def test_one_question_costs_what_arithmetic_says(api):
    state = api.post("/v1/sessions", {"candidate_set": chain(api, "AB"), "reliability": 0.8})
    # The price, a wrong direction, or an answer of "absent" and a wrong guess.
    assert state["next"]["expected_cost"] == pytest.approx(0.01 + 0.8 * 0.2 + 0.2 / 2, abs=1e-12)
    assert state["next"]["exact"]


def test_solving_ahead_serves_a_session_with_the_same_advice(api):
    fields = {"candidate_set": chain(api, "ABCDEFGHIJKLM"), "evaluation_cost": 0.02}
    policy = api.post("/v1/policies", fields)
    assert (policy["cached"], policy["candidates"], policy["pairs"]) == (False, 13, 12)
    assert policy["situations"] == 64
    assert api.post("/v1/policies", fields) == policy | {"cached": True}
    assert api.get(f"/v1/policies/{policy['id']}") == policy | {"cached": True}

    def first_steps():
        state = api.post("/v1/sessions", fields)
        report = {"between": state["next"]["between"], "finding": "forward"}
        after = api.post(f"/v1/sessions/{state['id']}/evidence", report)
        return state["policy"], [state["next"], after["next"]]

    used, advice = first_steps()
    assert used == {"id": policy["id"], "cached": True}
    api.delete(f"/v1/policies/{policy['id']}")
    api.refused(404, policy["id"], "GET", f"/v1/policies/{policy['id']}")
    assert first_steps() == ({"id": policy["id"], "cached": False}, advice)


def test_the_key_is_the_shape_and_the_settings(api):
    fields = {"candidate_set": chain(api, "ABC")}
    star = api.post("/v1/candidate-sets", {"pog": {"undirected": [["A", "B"], ["A", "C"]]}})
    changes = [
        {},
        {"candidate_set": star["id"]},
        {"evaluation_cost": 0.03},
        {"evaluation_cost": {"default": 0.01, "pairs": [{"between": ["C", "B"], "cost": 0.2}]}},
        {"decision_costs": "shd"},
        {"decision_costs": [[0, 1, 1], [1, 0, 1], [1, 2, 0]]},
        {"decision_costs": [[0, 1, 1], [1, 0, 2], [1, 1, 0]]},
        {"reliability": 0.7},
        {"sources": 2},
        {"order": "ranked"},
    ]
    policies = [api.post("/v1/policies", fields | change) for change in changes]
    assert len({policy["id"] for policy in policies}) == len(changes)
    assert policies[3]["evaluation_cost"] == {"least": 0.01, "greatest": 0.2}
    renamed = api.post("/v1/policies", {"candidate_set": chain(api, "XYZ"), "seed": 5})
    assert renamed == policies[0] | {"cached": True}


def test_a_row_an_answer_and_a_restart_all_hit(daemon):
    api = daemon.api
    dataset = api.post("/v1/datasets", "A,B,C\n0,0,0\n1,1,0\n1,1,1\n")["id"]
    fields = {"candidate_set": chain(api, "ABC"), "dataset": dataset}
    state = api.post("/v1/sessions", fields)
    assert not state["policy"]["cached"]
    path, hit = f"/v1/sessions/{state['id']}", state["policy"] | {"cached": True}
    assert api.post(f"{path}/observations", {"A": 0, "B": 1, "C": 1})["policy"] == hit
    answered = api.post(f"{path}/evidence", {"between": ["A", "B"], "finding": "forward"})
    assert answered["policy"] == hit
    daemon.restart()
    assert (api.get(path)["policy"], api.get(path)["next"]) == (hit, answered["next"])
    assert [policy["id"] for policy in api.get("/v1/policies")["items"]] == [hit["id"]]


def test_the_oldest_makes_room(daemon):
    api = daemon.api
    fields = {"candidate_set": chain(api, "AB")}
    oldest = api.post("/v1/policies", fields)["id"]

    # Copies fill the cache far faster than a thousand commits would.
    daemon.stop()
    with closing(sqlite3.connect(daemon.db)) as db, db:
        record = db.execute("SELECT * FROM policies").fetchone()[2:]
        for number in range(999):
            row = db.execute("INSERT INTO resources VALUES (NULL, 'policy', ?, 0)", [f"p{number}"])
            db.execute(
                f"INSERT INTO policies VALUES (?, ?{', ?' * len(record)})",
                [row.lastrowid, f"p{number}", *record],
            )
    daemon.start()

    assert api.post("/v1/sessions", fields)["policy"] == {"id": oldest, "cached": True}
    newest = api.post("/v1/policies", fields | {"evaluation_cost": 0.2})["id"]
    page = api.get("/v1/policies?limit=1000")
    assert (page["items"][0]["id"], page["items"][-1]["id"], page["next"]) == ("p0", newest, None)
    assert api.post("/v1/sessions", fields)["policy"] == {"id": oldest, "cached": False}


def test_a_repeat_under_a_key_answers_the_same(api):
    fields, key = {"candidate_set": chain(api, "ABCD")}, {"Idempotency-Key": "ahead"}
    first = api.ok("POST", "/v1/policies", fields, key)
    assert first.headers["Location"] == f"/v1/policies/{first.body['id']}"
    assert api.post("/v1/policies", fields, key) == first.body


def test_refusals_store_nothing(api):
    before = api.get("/v1/policies")
    fields = {"candidate_set": chain(api, "ABC")}
    full = [[f"V{u:02}", f"V{v:02}"] for u, v in combinations(range(21), 2)]
    wide = api.post("/v1/candidate-sets", {"candidates": [{"directed": full}, {"directed": []}]})
    for words, change in [
        ("Give a dataset", {"likelihood": "mutual_information"}),
        ("at most 200", {"candidate_set": wide["id"]}),
        ("candidate_set", {"candidate_set": "nowhere"}),
        ("evaluation_cost", {"evaluation_cost": -1}),
        ("decision_costs", {"decision_costs": [[0, 1], [1, 0]]}),
        ("sources", {"sources": 17}),
    ]:
        api.refused(422, words, "POST", "/v1/policies", fields | change)
    assert api.get("/v1/policies") == before


def test_a_policy_takes_a_chosen_id(api):
    fields = {"candidate_set": chain(api, "ABCD"), "evaluation_cost": 0.0123}
    policy = api.post("/v1/policies?id=mine", fields)
    assert (policy["id"], policy["cached"]) == ("mine", False)
    api.refused(409, "mine", "POST", "/v1/policies?id=mine", fields | {"sources": 2})
    assert api.post("/v1/policies", fields) == policy | {"cached": True}
    assert api.post("/v1/sessions", fields)["policy"] == {"id": "mine", "cached": True}
    assert api.post("/v1/policies?id=twin", fields)["cached"]
    api.delete("/v1/policies/mine")
    assert api.post("/v1/sessions", fields)["policy"] == {"id": "twin", "cached": True}
    api.delete("/v1/policies/twin")
    api.post("/v1/policies?id=mine", fields | {"sources": 2})
    assert not api.post("/v1/sessions", fields)["policy"]["cached"]


def test_the_policy_of_a_walk_is_cached_for_its_rows_only(daemon):
    api = daemon.api
    dataset = api.post("/v1/datasets", "A,B,C\n0,0,0\n1,1,0\n1,1,1\n")["id"]
    fields = {"candidate_set": chain(api, "ABC"), "dataset": dataset}
    fields["likelihood"] = "mutual_information"
    policy = api.post("/v1/policies", fields)
    assert policy["mutual_information"] and not policy["cached"]
    state, hit = api.post("/v1/sessions", fields), {"id": policy["id"], "cached": True}
    path = f"/v1/sessions/{state['id']}"
    daemon.restart()
    assert state["policy"] == api.get(path)["policy"] == hit
    later = api.post(f"{path}/observations", {"A": 0, "B": 1, "C": 1})["policy"]
    assert later["id"] != policy["id"] and not later["cached"]
    answered = api.post(f"{path}/evidence", {"between": ["A", "B"], "finding": "forward"})
    assert answered["policy"] == later | {"cached": True}
    assert [api.post("/v1/sessions", fields)["policy"]["cached"] for _ in "12"] == [False, True]
