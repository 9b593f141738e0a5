"""Sessions that make their own candidates, and the check for a better graph."""

import random
import signal

from pytest import approx

NAMES = ["A", "B", "C", "D"]
TRUTH = [["A", "C"], ["B", "C"], ["C", "D"]]
DECLARED = {"variables": [{"name": name, "states": ["0", "1"]} for name in NAMES]}


def sample(count, seed=0):
    draw = random.Random(seed).random
    rows = []
    for _ in range(count):
        a, b = draw() < 0.5, draw() < 0.5
        c = draw() < 0.05 + 0.45 * (a + b)
        d = draw() < (0.9 if c else 0.1)
        rows.append(dict(zip(NAMES, (str(int(x)) for x in (a, b, c, d)), strict=True)))
    return rows


def begin(api, table, dags=None, **fields):
    if dags:
        candidates = [{"nodes": NAMES, "directed": dag} for dag in dags]
        fields["candidate_set"] = api.post("/v1/candidate-sets", {"candidates": candidates})["id"]
    state = api.post("/v1/sessions", {"dataset": api.post("/v1/datasets", table)["id"], **fields})
    return f"/v1/sessions/{state['id']}", state


def candidates(api, state):
    return [
        c["directed"] for c in api.get(f"/v1/candidate-sets/{state['candidate_set']}")["candidates"]
    ]


def reasons(api, path):
    return [item["reason"] for item in api.get(f"{path}/renewals")["items"]]


def test_a_dataset_alone_is_enough(api):
    path, state = begin(api, {"rows": sample(1000)})
    assert state["decision"]["graph"]["directed"] == TRUTH
    assert len(state["posterior"]) >= 100 and state["warnings"] == []
    api.refused(409, state["id"], "DELETE", f"/v1/candidate-sets/{state['candidate_set']}")
    api.delete(path)
    api.refused(404, "no candidate set", "GET", f"/v1/candidate-sets/{state['candidate_set']}")


def test_constraints_hold_through_a_restart_and_a_renewal(daemon):
    rules = {"required": [["A", "B"]], "forbidden": [["A", "D"]], "tiers": [["D"], [], ["C"]]}
    rules |= {"max_parents": 1, "count": 10}
    path, first = begin(daemon.api, {"rows": sample(300)}, **rules)
    daemon.api.post(f"{path}/evidence", {"between": ["A", "C"], "finding": "present"})
    daemon.restart()
    assert daemon.api.get(f"{path}/settings").items() >= rules.items()
    renewed = daemon.api.post(f"{path}/renew", None, {"Idempotency-Key": "once"})
    daemon.restart(signal.SIGKILL)
    again = daemon.api.post(f"{path}/renew", None, {"Idempotency-Key": "once"})
    assert again | {"policy": 0} == renewed | {"policy": 0}
    assert renewed["reports"] == 1 and renewed["version"] > first["version"]
    last = daemon.api.get(f"{path}/renewals")["items"][-1]
    assert (last["reason"], last["candidate_set"]) == ("request", renewed["candidate_set"])
    for dag in candidates(daemon.api, first) + candidates(daemon.api, renewed):
        assert ["A", "B"] in dag and ["A", "D"] not in dag and ["C", "D"] not in dag
        assert len({child for _, child in dag}) == len(dag)


def test_a_wrong_set_is_warned_of_by_its_edges(daemon):
    api, wrong = daemon.api, [["A", "C"], ["A", "D"], ["B", "C"]]
    path, state = begin(api, {"rows": sample(1000)}, [wrong, wrong[:1]])
    [warning] = state["warnings"]
    assert "lacks A -> D, adds C -> D." in warning and state["posterior"][0] == approx(1)
    fields = {"dataset": state["dataset"], "score": "bdeu"}
    ours, theirs = (
        api.post("/v1/graphs/score", fields | {"graph": {"directed": dag}})["score"]
        for dag in (wrong, TRUTH)
    )
    assert state["challenger"]["log_odds"] == approx(theirs - ours)
    api.refused(422, "cannot renew", "POST", f"{path}/renew")
    daemon.restart()
    assert api.get(path) | {"policy": 0} == state | {"policy": 0}
    certain = {"between": ["C", "D"], "finding": "absent", "reliability": 1}
    assert "challenger" not in api.post(f"{path}/evidence", certain)


def test_the_warning_comes_by_itself_whatever_the_batches(api):
    rows, dags = sample(600), [TRUTH[:2], TRUTH[:1]]
    path, state = begin(api, DECLARED, dags)
    assert state["warnings"] == []
    with api.events(f"{path}/events") as events:
        for first in range(0, 600, 100):
            api.post(f"{path}/observations", rows[first : first + 100])
        assert any(event["warnings"] for event in events)
    whole = begin(api, DECLARED | {"rows": rows}, dags)[1]
    assert api.post(f"{path}/check")["warnings"] == whole["warnings"]


def test_a_sorted_table_raises_no_false_alarm(api):
    rows = sorted(sample(2900), key=lambda row: (row["A"], row["B"]))
    path, _ = begin(api, {"rows": rows}, [TRUTH, TRUTH[:2]])
    assert api.post(f"{path}/check")["warnings"] == []


def test_an_empty_start_learns_as_rows_arrive(api):
    path, first = begin(api, DECLARED, count=5)
    assert TRUTH not in candidates(api, first)
    api.post(f"{path}/evidence", {"between": ["A", "B"], "finding": "absent", "source": "ward"})
    with api.events(f"{path}/events") as events:
        api.post(f"/v1/datasets/{first['dataset']}/rows", sample(1000))
        state = next(event for event in events if event["renewals"])
    assert state["decision"]["graph"]["directed"] == TRUTH
    assert (state["reports"], state["warnings"]) == (1, [])
    assert api.post(f"{path}/check")["version"] == state["version"]
    assert reasons(api, path) == ["challenger"]


def test_an_expert_can_overturn_every_candidate(api):
    path, first = begin(api, {"rows": sample(60)}, count=1)
    assert candidates(api, first) == [TRUTH]
    for source in ("ward", "lab"):
        claim = {
            "between": ["C", "A"],
            "finding": "forward",
            "reliability": 0.999,
            "source": source,
        }
        api.post(f"{path}/evidence", claim)
    state = api.post(f"{path}/check")
    assert ["C", "A"] in state["pog"]["directed"] and state["warnings"] == []
    assert state["renewals"] == 1


def test_rows_can_outweigh_an_expert(api):
    path, first = begin(api, {"rows": sample(2000)}, count=1)
    api.post(f"{path}/evidence", {"between": ["C", "D"], "finding": "absent"})
    state = api.post(f"{path}/check")
    assert state["candidate_set"] == first["candidate_set"]
    assert "No candidate agrees" in state["warnings"][0]


def test_a_sampled_class_says_so_and_directs_nothing(api):
    clique = [[u, v] for u in NAMES for v in NAMES if u < v]
    made = api.post("/v1/candidate-sets", {"pog": {"undirected": clique}, "sample": 2})
    state = api.post("/v1/sessions", {"candidate_set": made["id"]})
    assert "24 DAGs" in state["warnings"][0] and state["pog"]["undirected"] == clique


def test_rows_from_experiments_direct_an_edge(api):
    draw = random.Random(1).random
    rows = [{name: row[name] for name in "CD"} for row in sample(300)]
    dataset = api.post(
        "/v1/datasets?interventions=set", {"rows": [r | {"set": None} for r in rows]}
    )
    state = api.post("/v1/sessions", {"dataset": dataset["id"]})
    assert state["pog"]["undirected"] == [["C", "D"]]
    forced = [row | {"D": str(int(draw() < 0.5)), "set": "D"} for row in rows]
    state = api.post(f"/v1/sessions/{state['id']}/observations", forced)
    assert state["pog"]["directed"] == [["C", "D"]] and state["next"]["reason"] == "settled"


def test_a_withdrawn_batch_leaves_no_trace(api):
    rows, dags = sample(400), [TRUTH, TRUTH[:2]]
    path, first = begin(api, {"rows": rows}, dags)
    mistaken = [row | {"B": "2" if row["A"] == "1" else "0"} for row in rows]
    batch = api.post(f"{path}/observations", mistaken)["batch"]
    assert "challenger" in api.post(f"{path}/check")
    api.delete(f"/v1/datasets/{first['dataset']}/batches/{batch}")
    state = api.get(path)
    assert state["version"] > first["version"]
    assert state | {"version": 0, "policy": 0} == first | {"version": 0, "policy": 0}


def test_a_column_that_leaves_learning(api):
    given, first = begin(api, {"rows": sample(400)}, [TRUTH, TRUTH[:2]])
    made = f"/v1/sessions/{api.post('/v1/sessions', {'dataset': first['dataset']})['id']}"
    api.post(f"{made}/evidence", {"between": ["C", "D"], "finding": "forward"})
    for role, nodes in (("ignore", NAMES[:3]), ("auto", NAMES)):
        change = {"variables": [{"name": "D", "role": role}]}
        api.ok("PATCH", f"/v1/datasets/{first['dataset']}", change)
        assert api.post(f"{made}/check")["pog"]["nodes"] == nodes
        state = api.post(f"{given}/check")
        assert state["posterior"] == ([0.5, 0.5] if role == "ignore" else first["posterior"])
        assert any('"D"' in warning for warning in state["warnings"]) == (role == "ignore")
    assert reasons(api, made) == ["variables", "variables"]


def test_weighted_rows_equal_repeated_ones(api):
    rows, dags = sample(50), [TRUTH, TRUTH[:2], TRUTH[1:]]
    table = {"variables": [{"name": "n", "role": "weight"}], "rows": [r | {"n": 3} for r in rows]}
    weighted, repeated = begin(api, table, dags)[1], begin(api, {"rows": rows * 3}, dags)[1]
    assert all(weighted[key] == repeated[key] for key in ("posterior", "rows", "rows_used"))


def test_a_session_makes_no_more_candidates_than_it_can_ask_about(api):
    variables = [{"name": f"V{number}", "states": ["0", "1"]} for number in range(24)]
    state = begin(api, {"variables": variables}, count=500)[1]
    assert (len(state["edges"]), len(state["posterior"])) == (200, 401)


def test_a_set_that_the_limit_on_pairs_cuts_short_says_so(api):
    variables = [{"name": f"V{number}", "states": ["0", "1"]} for number in range(22)]
    _, state = begin(api, {"variables": variables}, count=1000)
    # The empty graph, and both directions of one edge on each of 200 pairs.
    assert (len(state["posterior"]), len(state["edges"])) == (401, 200)
    assert ["401 of the 1000 candidates" in warning for warning in state["warnings"]] == [True]


def test_sessions_share_a_search_only_where_it_is_the_same(api):
    path, state = begin(api, {"rows": sample(1000)}, [[], [["A", "C"]]])
    fields = {key: state[key] for key in ("dataset", "candidate_set")}
    assert api.post("/v1/sessions", fields)["challenger"] == state["challenger"]
    added = {"between": ["A", "D"], "leader": "absent", "challenger": "forward"}
    assert added not in state["challenger"]["differences"]
    reports = [
        {"between": ["A", "D"], "finding": "forward", "reliability": 0.999999, "source": source}
        for source in "xyz"
    ]
    api.post(f"{path}/evidence", reports)
    assert added in api.post(f"{path}/check")["challenger"]["differences"]
