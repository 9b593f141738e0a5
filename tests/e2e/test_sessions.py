"""Sessions on given candidates, against scores worked out here from their definitions."""

import itertools
import math
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from pytest import approx

from harness.networks import random_network
from tests.e2e.small_sessions import (
    BACK,
    CHAIN,
    DAGS,
    ROWS,
    begin,
    make_set,
    posterior,
    report,
    scores,
)


def lasting(state):
    """Less what tells how this reply came about."""
    passing = ("batch", "report", "policy")
    return {k: v for k, v in state.items() if k not in passing} | {"policy": state["policy"]["id"]}


@pytest.mark.parametrize(("kind", "ess"), [("bdeu", 1), ("bdeu", 7.5), ("bic", 1)])
def test_posterior_and_scores(api, kind, ess):
    priors = [1, 1, 2, 3, 0]
    path, state = begin(api, priors=priors, likelihood=kind, ess=ess)
    expected = scores(ROWS, kind, ess)
    assert state["posterior"] == posterior(expected, priors)
    assert state["posterior"][0] == state["posterior"][1]
    assert state["rows"] == state["rows_used"] == len(ROWS)
    p = state["posterior"]
    assert state["edges"][1] == approx(
        {"between": ["B", "C"], "absent": p[4], "forward": p[0] + p[2], "backward": p[1] + p[3]}
    )
    page = api.get(f"{path}/candidates?limit=3")
    items = page["items"] + api.get(f"{path}/candidates?after={page['next']}")["items"]
    assert [item["posterior"] for item in items] == sorted(p, reverse=True)
    assert [item["score"] for item in items] == approx([expected[i["candidate"]] for i in items])
    assert lasting(api.get(path)) == lasting(state)


def test_answers_settle_what_rows_leave_open(api):
    path, state = begin(api, ROWS * 40)
    assert state["decision"]["tied"] == [0, 1, 2]
    assert state["pog"]["undirected"] == state["decision"]["pog"]["undirected"] == CHAIN
    questions = api.get(f"{path}/questions")["questions"]
    assert min(q["expected_cost"] for q in questions) == approx(state["next"]["expected_cost"])
    assert all(q["worth"] == approx(2 / 3 - q["expected_cost"], abs=1e-6) for q in questions)
    while state["next"]["action"] == "ask":
        state = api.post(f"{path}/evidence", report(state["next"]["between"], "forward"))
    assert state["pog"]["directed"] == state["decision"]["graph"]["directed"] == CHAIN


def test_decisions_follow_their_costs_and_seed(api):
    priors = [4, 3, 3, 0, 0]
    assert begin(api, None, priors=priors)[1]["decision"]["candidate"] == 0
    decision = begin(api, None, priors=priors, decision_costs="shd")[1]["decision"]
    assert (decision["candidate"], decision["expected_loss"]) == (2, approx(0.7))
    decision = begin(api, None, [CHAIN, BACK], decision_costs=[[0, 1], [5, 0]])[1]["decision"]
    assert (decision["candidate"], decision["expected_loss"]) == (1, 0.5)
    chosen = {begin(api, None, DAGS[:2], seed=n)[1]["decision"]["candidate"] for n in range(8)}
    assert chosen == {0, 1}


def test_the_cost_of_a_pair_steers_the_questions(api):
    for dear, cheap in itertools.permutations(CHAIN):
        costs = {"pairs": [{"between": dear[::-1], "cost": 0.9}]}
        following = begin(api, None, [CHAIN, BACK], evaluation_cost=costs)[1]["next"]
        assert following["between"] == cheap
        assert following["expected_cost"] == approx(0.01 + 0.1 / 2 + 0.9 * 0.1)
    assert begin(api, None, evaluation_cost=1)[1]["next"]["reason"] == "not_worth_the_cost"


def test_ranked_asks_by_information_or_by_name(api):
    rows = [{"A": row["C"], "B": row["B"], "C": row["B"]} for row in ROWS]
    assert begin(api, rows, DAGS[:3], order="ranked")[1]["next"]["between"] == ["B", "C"]
    assert begin(api, None, DAGS[:3], order="ranked")[1]["next"]["between"] == ["A", "B"]


def test_rows_count_alike_by_any_route_and_in_any_batches(api):
    rows = [*ROWS[:2], *ROWS[4:], {"A": "2", "B": "0", "C": "1"}, ROWS[3]]
    path, state = begin(api, rows[:1])
    fields = {key: state[key] for key in ("dataset", "candidate_set")}
    other = api.post("/v1/sessions", fields | {"likelihood": "bic"})
    for count, row in enumerate(rows[1:], 2):
        later = api.post(f"{path}/observations", row)
        assert later["version"] > state["version"] and later["policy"]["cached"]
        assert later["batch"] > state.get("batch", -1)
        assert later["posterior"] == posterior(scores(rows[:count]))
        state = later
    assert state["posterior"] == begin(api, rows[::-1])[1]["posterior"]
    api.post(f"/v1/datasets/{state['dataset']}/rows", "C,B,A\n1,1,1\n")
    rows.append(ROWS[4])
    assert api.get(f"/v1/sessions/{other['id']}")["posterior"] == posterior(scores(rows, "bic"))


def test_a_comparison_uses_the_rows_that_are_complete_for_it(api):
    rows = [*ROWS, {"A": "1", "B": "0"}, {"B": "0", "C": "1"}]
    path, state = begin(api, rows, [CHAIN, BACK, [["A", "B"]]])
    filled = scores([*ROWS, {"A": "0", "B": "0", "C": "1"}])
    assert state["posterior"] == posterior([filled[0], filled[1], filled[4]])
    assert (state["rows"], state["rows_used"]) == (16, 15)
    assert api.get(f"{path}/candidates")["items"][0]["score"] is None


def test_the_log_of_reports(api):
    path, _ = begin(api, None, [CHAIN, BACK], sources=2, reliability=0.8)
    send = lambda body: api.post(f"{path}/evidence", body)  # noqa: E731
    first = send(report("BA", "backward", source="ward"))
    assert (first["posterior"][0], first["report"]) == (approx(0.8), 1)
    assert send(report("AB", "forward", source="ward")) == first
    assert send(report("AB", "backward", source="ward", reliability=0.9))["posterior"][0] == approx(
        0.1
    )
    state = send([report("AB", "forward"), report("AB", "forward"), report("BC", "unknown")])
    assert state["posterior"][0] == approx(0.8 * 0.1 / (0.8 * 0.1 + 0.2 * 0.9))
    assert [(q["between"], q["open"]) for q in api.get(f"{path}/questions")["questions"]] == [
        (["B", "C"], 1)
    ]
    api.refused(409, "Report 3", "POST", f"{path}/evidence", report("AB", "absent"))
    assert api.delete(f"{path}/evidence/2")["posterior"][0] == approx(16 / 17)
    page = api.get(f"{path}/evidence?limit=3")
    assert [item["status"] for item in page["items"]] == ["standing", "withdrawn", "standing"]
    assert api.get(f"{path}/evidence?after={page['next']}")["items"] == [
        api.get(f"{path}/evidence/4")
    ]
    for number, method in itertools.product(("0", "5", "x"), ("GET", "DELETE")):
        api.refused(404, "no such report", method, f"{path}/evidence/{number}")


def test_fallible_reports_may_form_a_cycle(api):
    path, _ = begin(api, None)
    state = api.post(f"{path}/evidence", [report(pair, "forward") for pair in ("AB", "BC", "CA")])
    assert sum(state["posterior"]) == approx(1) and state["reports"] == 3
    [warning] = state["warnings"]
    assert 'report 3, which says "forward" between "C" and "A"' in warning
    assert api.delete(f"{path}/evidence/3")["warnings"] == []


def test_bad_reports_change_nothing(api):
    path, _ = begin(api, None, [CHAIN, BACK], reliability=1)
    api.post(f"{path}/evidence", report("AB", "forward", source="lab"))
    before, good = api.get(path), report("BC", "present")
    for words, body in [
        ('"backward" between "B" and "C"', [good, report("BC", "backward", source="x"), good]),
        ("rule out every candidate", report("AC", "present")),
        ("[1]: ", [good, report("AZ", "absent")]),
        ("twice", report("AA", "absent")),
        ("finding", report("AB", "maybe")),
        ("reliability", report("AB", "absent", reliability=0.4)),
        ("sauce", report("AB", "absent", sauce="x")),
    ]:
        api.refused(422, words, "POST", f"{path}/evidence", body)
    api.refused(422, "no dataset", "POST", f"{path}/observations", ROWS[0])
    assert api.get(path) == before and before["next"]["reason"] == "settled"
    api.post(f"{path}/evidence", [report("AB", "unknown", source="lab"), report("BC", "backward")])
    api.refused(409, "would stand again", "DELETE", f"{path}/evidence/2")


def test_bad_sessions_are_refused(api):
    given = {"candidate_set": make_set(api)}
    lacks_c = api.post("/v1/datasets", "A,B\n0,1\n1,0\n")["id"]
    twice = [{"between": pair, "cost": 1} for pair in (["A", "B"], ["B", "A"])]
    before = api.get("/v1/sessions?limit=1000")
    for words, fields in [
        ("needs a dataset", {}),
        ("candidate_set: ", {"candidate_set": "nope"}),
        ("dataset: ", given | {"dataset": "nope"}),
        ("dataset: ", {"dataset": "nope"}),
        ('"C"', given | {"dataset": lacks_c}),
        ("evaluation_cost", given | {"evaluation_cost": -1}),
        ("pairs[1]", given | {"evaluation_cost": {"pairs": twice}}),
        ('"Z"', given | {"evaluation_cost": {"pairs": [{"between": ["A", "Z"], "cost": 1}]}}),
        ("5 candidates", given | {"decision_costs": [[0, 1], [1, 0]]}),
        ("decision_costs[1]", given | {"decision_costs": [[0, 1], [1]]}),
        ("fixed candidate_set", {"dataset": lacks_c, "decision_costs": [[0]]}),
        ("count: ", given | {"count": 5}),
        ('"Z"', {"dataset": lacks_c, "required": [["A", "Z"]]}),
        ("Give a dataset", given | {"likelihood": "mutual_information"}),
    ]:
        api.refused(422, words, "POST", "/v1/sessions", fields)
    assert api.get("/v1/sessions?limit=1000") == before


def test_the_papers_walk(api):
    rows = [{"A": row["A"], "B": row["A"], "C": row["C"]} for row in ROWS]
    dags = [CHAIN, [["A", "B"]], [["B", "C"]]]
    path, state = begin(api, rows, dags, likelihood="mutual_information", evaluation_cost=0.001)
    joint = Counter((row["B"], row["C"]) for row in rows)
    left, right = Counter(row["B"] for row in rows), Counter(row["C"] for row in rows)
    ab = -sum(n / 14 * math.log(n / 14) for n in left.values())
    bc = sum(n / 14 * math.log(14 * n / left[b] / right[c]) for (b, c), n in joint.items())
    [step] = state["trace"]
    assert (step["between"], step["mutual_information"]) == (["A", "B"], approx(ab))
    assert state["posterior"] == step["posterior"] == posterior([0, 0, 0], [ab / (ab + bc), 1, 0])
    assert (state["evaluated"], state["next"]["action"]) == (1, "stop")
    assert api.post(f"{path}/observations", ROWS[3])["policy"]["id"] != state["policy"]["id"]
    assert api.get(f"{path}/questions")["questions"] == []


def test_events_follow_reports_and_rows(api):
    path, state = begin(api)
    with api.events(f"{path}/events") as events:
        assert lasting(next(events)) == lasting(state)
        state = api.post(f"{path}/evidence", report("AB", "forward"))
        assert lasting(next(events)) == lasting(state)
        api.post(f"/v1/datasets/{state['dataset']}/rows", ROWS[0])
        assert next(events)["rows"] == len(ROWS) + 1


def test_history(api):
    path, first = begin(api)
    answered = api.post(f"{path}/evidence", report("AB", "forward"))
    last = api.post(f"{path}/observations", ROWS)
    history = api.get(f"{path}/history?top=2&points=1")
    top = [candidate["candidate"] for candidate in history["candidates"]]
    assert top[0] == last["decision"]["candidate"]
    assert history["points"] == [
        {"rows": 0, "report": None, "posterior": [0.2, 0.2]},
        {"rows": 14, "report": 1, "posterior": [answered["posterior"][i] for i in top]},
        {"rows": 28, "report": None, "posterior": [last["posterior"][i] for i in top]},
    ]


def test_a_session_keeps_what_it_uses(api):
    path, state = begin(api)
    used = [f"/v1/datasets/{state['dataset']}", f"/v1/candidate-sets/{state['candidate_set']}"]
    for other in used:
        api.refused(409, state["id"], "DELETE", other)
    assert state["id"] in [item["id"] for item in api.get("/v1/sessions?limit=1000")["items"]]
    api.delete(path)
    api.refused(404, "no session", "GET", path)
    api.delete(used[0])
    api.post(f"/v1/datasets?id={state['dataset']}", {"rows": ROWS[:7] * 2})
    again = api.post("/v1/sessions", {key: state[key] for key in ("dataset", "candidate_set")})
    assert again["posterior"] == posterior(scores(ROWS[:7] * 2))


def test_a_restart_changes_nothing(daemon):
    api = daemon.api
    fields = {
        "likelihood": "bic",
        "ess": 2.0,
        "evaluation_cost": {"default": 0.02, "pairs": [{"between": ["C", "B"], "cost": 0.003}]},
        "decision_costs": [[abs(i - j) / 4 + (i > j) for j in range(5)] for i in range(5)],
        "reliability": 0.85,
        "sources": 2,
        "order": "ranked",
        "seed": 5,
    }
    path, _ = begin(api, **fields)
    writes = [
        (f"{path}/evidence", report("AB", "forward", source="ü"), {"Idempotency-Key": "1"}),
        (f"{path}/evidence", report("AB", "absent", source="ü"), {"Idempotency-Key": "2"}),
        (f"{path}/observations", {"A": "2", "B": "1"}, {"Idempotency-Key": "3"}),
    ]
    replies = [api.post(*write) for write in writes]
    before = api.post(f"{path}/check")
    daemon.restart(signal.SIGKILL)
    after = api.get(path)
    assert lasting(after) == lasting(before) and after["policy"]["cached"]
    assert api.get(f"{path}/settings") == fields
    for write, reply in zip(writes, replies, strict=True):
        assert api.post(*write) == after | {k: reply[k] for k in ("report", "batch") if k in reply}


def test_concurrent_writers_each_see_their_own_write(daemon):
    network = random_network(6, seed=3)
    sample, names = network.sample(140, seed=3).blanked(0.05, 3), sorted(network.states)
    dags = [network.edges, network.edges[1:], network.edges[:-1]]
    candidates = [{"nodes": names, "directed": dag} for dag in dags]
    fields = {
        "candidate_set": daemon.api.post("/v1/candidate-sets", {"candidates": candidates})["id"]
    }

    def session(table):
        dataset = daemon.api.post("/v1/datasets", table)["id"]
        return (
            f"/v1/sessions/{daemon.api.post('/v1/sessions', fields | {'dataset': dataset})['id']}"
        )

    def opinion(row):
        return report(network.edges[0], "present", reliability=0.51, source=f"s{row}")

    def work(worker):
        client, seen = daemon.client(), {"rows": 0}
        client.check = None
        for row in range(20 + worker, 140, 4):
            state = client.post(f"{path}/observations", sample.row(row))
            assert state["rows"] > seen["rows"]
            seen = client.post(f"{path}/evidence", opinion(row))
            assert seen["version"] > state["version"]

    path, whole = session(sample.csv(0, 20)), session(sample.csv())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    expected = daemon.api.post(f"{whole}/evidence", [opinion(row) for row in range(20, 140)])
    assert daemon.api.get(path)["posterior"] == expected["posterior"]


def test_rows_that_share_a_commit_keep_their_own_batches_and_receipts(daemon):
    first, start = begin(daemon.api)
    paths = [first, begin(daemon.api, None, dataset=start["dataset"])[0]]

    def observe(client, number):
        key = {"Idempotency-Key": str(number)}
        return client.post(f"{paths[number % 2]}/observations", ROWS[number % len(ROWS)], key)

    def work(worker):
        client = daemon.client()
        client.check = None
        with closing(client.connection):
            return {number: observe(client, number) for number in range(worker, 120, 12)}

    with ThreadPoolExecutor(12) as pool:
        states = {k: state for some in pool.map(work, range(12)) for k, state in some.items()}
    arrived = sorted(states, key=lambda number: states[number]["batch"])
    daemon.restart(signal.SIGKILL)
    daemon.api.check = None
    for place, number in enumerate(arrived, 1):
        assert states[number]["rows"] >= start["rows"] + place
        assert observe(daemon.api, number)["batch"] == states[number]["batch"]
    stored = daemon.api.get(f"/v1/datasets/{start['dataset']}/rows").splitlines()
    assert stored[1 + start["rows"] :] == [",".join(ROWS[n % len(ROWS)].values()) for n in arrived]
