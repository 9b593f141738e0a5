"""POST /v1/learn."""

import math

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from harness.contract import document
from harness.networks import Network, Sample, random_network

ALGORITHMS = document("schema/learn.json")["$defs"]["request"]["properties"]["algorithm"]["enum"]


def strong_network():
    """A - B -> D <- C, D -> E, and a variable that is tied to nothing."""
    parents = {"A": [], "B": ["A"], "C": [], "D": ["B", "C"], "E": ["D"], "Lone": []}
    ones = [0.5, [0.15, 0.85], 0.5, [[0.05, 0.5], [0.6, 0.95]], [0.1, 0.9], 0.3]
    tables = {
        name: np.stack([1 - np.array(one), np.array(one)], -1)
        for name, one in zip(parents, ones, strict=True)
    }
    return Network({name: ["no", "yes"] for name in parents}, parents, tables)


SAMPLE = strong_network().sample(4000, seed=1)
POG = {
    "nodes": ["A", "B", "C", "D", "E", "Lone"],
    "directed": [["B", "D"], ["C", "D"], ["D", "E"]],
    "undirected": [["A", "B"]],
}


def upload(api, csv):
    return api.post("/v1/datasets", csv)["id"]


@pytest.fixture(scope="module")
def dataset(api):
    return upload(api, SAMPLE.csv())


@pytest.fixture
def learn(api, dataset):
    return lambda query="", **more: api.post(f"/v1/learn{query}", {"dataset": dataset, **more})


def pairs(graph):
    return {frozenset(edge) for edge in graph["directed"] + graph["undirected"]}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithm_finds_a_strong_network(api, dataset, learn, algorithm):
    reply = learn(algorithm=algorithm)
    assert pairs(reply["pog"]) >= pairs(POG)
    if algorithm not in ("hc", "chow_liu"):  # one can stick, and the other has no colliders
        assert reply["pog"] == POG
    assert reply["pog"] == api.post("/v1/graphs/pog", {"graph": reply["dag"]})["pog"]
    request = {"dataset": dataset, "graph": reply["dag"], "score": reply["score_name"]}
    assert reply["score"] == api.post("/v1/graphs/score", request)["score"]
    assert (reply["algorithm"], reply["rows"], reply["rows_used"]) == (algorithm, 4000, 4000)
    assert algorithm == "auto" or reply["score_name"] == "bic"


@pytest.mark.parametrize(
    ("score", "expected"),
    [("bic", -16.6290318627), ("bdeu", -17.3478608855), ("k2", -16.0419055126)],
)
def test_the_score_is_bnlearns(api, score, expected):
    rows = [{"M": m, "C": c} for m, c in zip("010111011011", "101000100001", strict=True)]
    request = {"dataset": upload(api, {"rows": rows}), "score": score, "required": [["M", "C"]]}
    reply = api.post("/v1/learn", request)
    assert (reply["algorithm"], reply["score_name"]) == ("auto", score)
    assert reply["score"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_knowledge_is_obeyed_and_directs_the_pog(learn, algorithm):
    knowledge = {"required": [["Lone", "C"]], "forbidden": [["A", "B"]], "tiers": [["E"], ["D"]]}
    reply = learn(algorithm=algorithm, max_parents=1, **knowledge)
    directed = reply["pog"]["directed"]
    assert ["Lone", "C"] in directed
    assert ["A", "B"] not in reply["dag"]["directed"] + reply["pog"]["undirected"]
    assert ["D", "E"] not in reply["dag"]["directed"] + reply["pog"]["undirected"]
    children = [child for _, child in reply["dag"]["directed"]]
    assert len(children) == len(set(children))


def test_shuffling_threads_and_a_restart_change_nothing(start):
    sample = random_network(14, seed=3).sample(600, seed=3)
    order = np.random.default_rng(0).permutation(600)
    columns = {name: cells[order] for name, cells in reversed(sample.columns.items())}
    one, many = start("--threads", "1"), start("--threads", "8")
    one.api.post("/v1/datasets?id=d", sample.csv())
    many.api.post("/v1/datasets?id=d", Sample(sample.states, columns).csv())
    many.restart()
    for algorithm in ALGORITHMS:
        request = {"dataset": "d", "algorithm": algorithm, "bootstrap": 3}
        first, second = (d.api.post("/v1/learn", request) | {"seconds": 0} for d in (one, many))
        assert first == second


@pytest.mark.parametrize(("test", "statistic"), [("g2", "log-likelihood"), ("chi2", "pearson")])
def test_pc_gives_its_separating_sets(learn, test, statistic):
    reply = learn(algorithm="pc", test=test, alpha=0.001)
    sets = {tuple(found["between"]): found for found in reply["separating_sets"]}
    given = {pair: found["given"] for pair, found in sets.items()}
    assert (given["B", "C"], given["A", "D"], given["C", "E"]) == ([], ["B"], ["D"])
    table = np.zeros((2, 2))
    np.add.at(table, (SAMPLE.columns["B"], SAMPLE.columns["C"]), 1)
    expected = chi2_contingency(table, correction=False, lambda_=statistic)[1]
    assert sets["B", "C"]["p"] == pytest.approx(expected, rel=1e-7)
    assert (reply["test"], reply["alpha"]) == (test, 0.001)
    assert (reply["conflicts"], reply["cut_short"]) == ([], 0)


def test_pc_lists_what_it_had_to_give_up(learn):
    reply = learn(algorithm="pc", required=[["D", "C"]], forbidden=[["A", "B"], ["B", "A"]])
    assert {"resolution": "edge_dropped", "between": ["A", "B"]} in reply["conflicts"]
    assert {"resolution": "collider_dropped", "between": ["B", "C"], "at": "D"} in reply[
        "conflicts"
    ]


def test_the_framework_algorithm_gives_its_steps(learn):
    reply = learn(algorithm="framework")
    steps = reply["steps"]
    assert {frozenset(step["edge"]) for step in steps} == pairs(POG)
    assert steps[0]["undirected"] == [["D", "E"]]
    assert (steps[-1]["edge"], steps[-1]["collides_with"]) == (["C", "D"], ["B"])
    assert sorted(steps[-1]["directed"]) == POG["directed"]
    assert steps[-1]["score"] == reply["score"]
    assert steps[1]["gain"] == pytest.approx(steps[1]["score"] - steps[0]["score"])


def test_a_pog_becomes_the_candidates_of_a_session(api, dataset, learn):
    candidates = api.post("/v1/candidate-sets", {"pog": learn(algorithm="ges")["pog"]})["id"]
    state = api.post("/v1/sessions", {"dataset": dataset, "candidate_set": candidates})
    assert (state["posterior"], state["next"]["between"]) == ([0.5, 0.5], ["A", "B"])


def test_bootstrap_gives_shares_and_a_consensus(learn):
    reply = learn(algorithm="ges", bootstrap=20, seed=5)
    edges = {tuple(edge["between"]): edge for edge in reply["edges"]}
    for edge in edges.values():
        assert edge["absent"] + edge["forward"] + edge["backward"] == pytest.approx(1)
    assert edges["C", "D"]["forward"] > 0.8
    assert edges["A", "B"]["undirected"] > 0.8
    assert pairs(reply["consensus"]) == pairs(POG)
    assert learn("?graph=consensus", algorithm="ges", bootstrap=20, seed=5) == reply["consensus"]


@pytest.mark.parametrize("algorithm", ["auto", "pc", "ges", "hc"])
def test_rows_with_missing_cells_take_part(api, algorithm):
    dataset = upload(api, SAMPLE.blanked(0.2, seed=2).csv())
    reply = api.post("/v1/learn", {"dataset": dataset, "algorithm": algorithm})
    assert pairs(reply["pog"]) >= pairs(POG)
    assert reply["missing_cells"] == (
        "test_wise_deletion" if algorithm == "pc" else "structural_em"
    )
    assert 4000 * 0.8**6 * 1.2 < reply["rows_used"] <= 4000  # well above the complete rows
    assert math.isfinite(reply["score"])


def test_a_start_graph_decides_where_a_climb_ends(learn):
    assert learn(algorithm="hc", start=POG)["pog"] == POG
    for edge in (["A", "B"], ["B", "A"]):
        start = {"directed": [*POG["directed"], edge]}
        assert edge in learn(algorithm="hc", start=start)["dag"]["directed"]


def test_chosen_variables_alone_take_part(learn):
    pog = learn(variables=["E", "A"])["pog"]
    assert pog == {"nodes": ["A", "E"], "directed": [], "undirected": [["A", "E"]]}


def test_a_graph_comes_in_other_formats_with_every_node(api, dataset, learn):
    assert "[D|B:C]" in api.post("/v1/learn", {"dataset": dataset}, {"Accept": "text/plain"})
    assert learn("?graph=pog") == POG
    assert "[D|B:C]" in learn("?format=model")
    for form in ("model", "csv", "dot"):
        assert "Lone" in learn(f"?format={form}")


def test_learning_runs_as_a_job_and_can_be_cancelled(api, dataset, learn):
    later = {"Prefer": "respond-async"}
    job = api.post("/v1/learn", {"dataset": dataset, "algorithm": "pc"}, later)
    assert api.await_job(job["id"])["result"]["pog"] == POG
    large = upload(api, random_network(80, seed=1).sample(2000, seed=1).csv())
    endless = {"dataset": large, "algorithm": "ges", "bootstrap": 10000}
    job = api.post("/v1/learn", endless, later)
    api.delete(f"/v1/jobs/{job['id']}")
    assert api.await_job(job["id"])["status"] == "cancelled"
    assert "time_limit" in api.send("POST", "/v1/learn?time_limit=0.05", endless).body["detail"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"dataset": "nowhere"}, "dataset"),
        ({"algorithm": "mmhc"}, "chow_liu"),
        ({"score": "bde"}, "bdeu"),
        ({"ess": 5, "score": "bic"}, "ess"),
        ({"test": "g2"}, 'auto takes no "test"'),
        ({"algorithm": "pc", "alpha": 1}, "alpha"),
        ({"algorithm": "pc", "test": "t"}, "g2 or chi2"),
        ({"algorithm": "pc", "start": {}}, "hc, tabu"),
        ({"algorithm": "hc", "start": "[A][B|A]", "forbidden": [["A", "B"]]}, 'start: It has "A"'),
        ({"algorithm": "hc", "start": {"nodes": ["Z"]}}, '"Z"'),
        ({"variables": ["A", "Z"]}, '"Z"'),
        ({"required": [["A", "B"], ["B", "C"], ["C", "A"]]}, '"A"'),
        ({"required": [["A", "B"]], "forbidden": [["A", "B"]]}, '"B"'),
        ({"bootstrap": 10001}, "10000"),
        ({"algoritm": "pc"}, "algoritm"),
    ],
)
def test_bad_requests_are_refused_by_name(api, dataset, fields, words):
    api.refused(422, words, "POST", "/v1/learn", {"dataset": dataset} | fields)


def test_a_consensus_needs_a_bootstrap_and_learning_needs_rows(api, dataset):
    api.refused(422, "bootstrap", "POST", "/v1/learn?graph=consensus", {"dataset": dataset})
    empty = upload(api, {"variables": [{"name": "A", "states": ["x", "y"]}]})
    api.refused(422, "no rows", "POST", "/v1/learn", {"dataset": empty})
