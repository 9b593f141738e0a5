"""The names, defaults and status codes that clients rely on. They must never change.

The other tests read the schemas or follow them, so a renaming in both code and schema would pass
there. Here every name is spelt out.
"""

import csv
import io
import math
import os
import subprocess

import pytest
from pytest import approx

from harness.daemon import BINARY, ROOT

CLINIC = (ROOT / "examples/clinic.csv").read_text()
CHAIN = {"undirected": [["A", "B"], ["B", "C"]]}
EITHER_WAY = [
    {"name": "forth", "directed": [["A", "B"]]},
    {"name": "back", "directed": [["B", "A"]]},
]
KNOWLEDGE = {
    "required": [["Salt", "Snoring"]],
    "forbidden": [["Weight", "Diabetes"]],
    "tiers": [["Stroke"], ["Hypertension"]],
    "max_parents": 1,
}


def post(api, path, body, status=200, headers=None):
    reply = api.send("POST", path, body, headers)
    assert reply.status == status, reply.data
    return reply.body


def create(api, kind, body, query=""):
    made = post(api, f"/v1/{kind}{query}", body, 201)
    assert api.get(f"/v1/{kind}/{made['id']}").keys() == made.keys()
    return made


def states(dataset):
    return {variable["name"]: variable["states"] for variable in dataset["variables"]}


def exported(api, dataset):
    return list(csv.reader(io.StringIO(api.get(f"/v1/datasets/{dataset['id']}/rows"))))


def assert_obeys_knowledge(dag):
    edges = dag["directed"]
    assert ["Salt", "Snoring"] in edges
    assert ["Weight", "Diabetes"] not in edges and ["Hypertension", "Stroke"] not in edges
    assert len({child for _, child in edges}) == len(edges)


@pytest.fixture(scope="module")
def clinic(api):
    return create(api, "datasets", CLINIC)["id"]


@pytest.fixture(scope="module")
def either_way(api):
    return create(api, "candidate-sets", {"candidates": EITHER_WAY})["id"]


def test_flags_their_variables_and_defaults(start, tmp_path):
    usage = subprocess.run([BINARY, "--help"], capture_output=True, text=True, check=True).stdout
    for word in ("--db", "--listen", "--threads", "--token-file", "pogd.db", "127.0.0.1:8080"):
        assert word in usage
    token = os.urandom(24).hex()
    (tmp_path / "tokens").write_text(token)
    (tmp_path / "tokens").chmod(0o600)
    api = start("--threads", "1", env={"POGD_TOKEN_FILE": str(tmp_path / "tokens")}).api
    sent = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": f"Bearer {token}"}]
    assert [api.send("GET", "/v1/datasets", None, each).status for each in sent] == [401, 401, 200]


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics", "/openapi.yaml", "/"])
def test_operations(api, path):
    assert api.send("GET", path).status == 200


def test_refusals(api):
    assert create(api, "datasets", "A\nx\n", "?id=taken")["id"] == "taken"
    api.refused(409, "taken", "POST", "/v1/datasets?id=taken", "A\nx\n")
    api.refused(422, "--data-binary", "POST", "/v1/datasets", "A,Bx,y")
    api.refused(422, "algoritm", "POST", "/v1/learn", {"dataset": "taken", "algoritm": "pc"})
    api.refused(422, "mising", "POST", "/v1/datasets?mising=x", "A\nx\n")
    api.refused(403, "", "GET", "/v1/datasets", None, {"Origin": "https://other.example"})
    api.refused(403, "", "GET", "/v1/datasets", None, {"Host": "other.example"})


def test_an_idempotency_key_outlives_a_restart(daemon):
    key = {"Idempotency-Key": "once"}
    first = post(daemon.api, "/v1/datasets", "A\nx\n", 201, key)
    daemon.restart()
    assert daemon.api.post("/v1/datasets", "A\nx\n", key)["id"] == first["id"]
    post(daemon.api, "/v1/datasets", "A\ny\n", 422, key)


def test_jobs(api, clinic):
    later = {"Prefer": "respond-async"}
    job = api.await_job(post(api, "/v1/learn", {"dataset": clinic}, 202, later)["id"])
    assert (job["status"], job["progress"]) == ("done", 1)
    assert job["result"]["dag"] == api.post("/v1/learn", {"dataset": clinic})["dag"]
    endless = {"dataset": clinic, "bootstrap": 10000, "effort": 10000}
    job = post(api, "/v1/learn", endless, 202, later)
    assert job["status"] in ("queued", "running")
    api.delete(f"/v1/jobs/{job['id']}")
    assert api.await_job(job["id"])["status"] == "cancelled"


def test_rows_in_every_form(api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # what curl -d claims
    declared = {"variables": [{"name": "A", "states": ["x", "y"]}], "rows": [{"A": "x", "N": 1}]}
    dataset = post(api, "/v1/datasets", declared, 201, form)
    assert (dataset["rows"], dataset["warnings"]) == (1, [])
    path = f"/v1/datasets/{dataset['id']}"
    bodies = ["N,A\n1.0,y\n", {"A": None, "N": "1"}, [{"N": 2}, {"A": "x", "N": 1.0}]]
    replies = [post(api, f"{path}/rows", body, 200, form) for body in bodies]
    counts = [(each["added"], each["rows"], bool(each["new_states"])) for each in replies]
    assert counts == [(1, 2, False), (1, 3, False), (2, 5, True)]
    assert len({each["batch"] for each in replies}) == 3
    api.refused(422, "z", "POST", f"{path}/rows", {"A": "z"})
    now = api.get(path)
    assert states(now) == {"A": ["x", "y"], "N": ["1", "2"]}
    assert [variable["missing"] for variable in now["variables"]] == [2, 0]
    assert [row[0] for row in exported(api, dataset)] == ["A", "x", "y", "", "", "x"]


@pytest.mark.parametrize(
    ("query", "body", "expected"),
    [
        ("", "A\nNA\nx\n", ["x"]),
        ("?missing=", "A\nNA\nx\n", ["NA", "x"]),
        ("?missing=x,y", "A\nx\ny\nz\n", ["z"]),
        ("?charset=windows-1252", b"A\ncaf\xe9\n", ["café"]),
        ("?case=fold", "A\nm\nm\nM\n", ["m"]),
        ("?case=keep", "A\nyes\nYes\n", ["Yes", "yes"]),
    ],
)
def test_options_of_an_upload(api, query, body, expected):
    assert sorted(states(create(api, "datasets", body, query))["A"]) == expected


def test_keys_weights_cuts_and_roles(api, either_way):
    dataset = create(api, "datasets", "id,A,B,n\np,x,x,5\nq,y,y,7\n", "?key=id&weight=n")
    api.ok("PUT", f"/v1/datasets/{dataset['id']}/rows/p", {"A": "y", "B": "x", "n": 3})
    api.delete(f"/v1/datasets/{dataset['id']}/rows/q")
    assert exported(api, dataset)[1:] == [["p", "y", "x", "3"]]
    session = create(api, "sessions", {"dataset": dataset["id"], "candidate_set": either_way})
    assert session["rows"] == 3

    variables = [{"name": "Age", "cuts": [18, 65]}, {"name": "Note", "role": "ignore"}]
    age, note = create(api, "datasets", {"variables": variables})["variables"]
    assert (len(age["states"]), note["role"]) == (3, "ignore")


def test_listed_candidates(api):
    unnamed = {"directed": [["B", "C"]]}
    mine = {"name": "mine", "directed": [["A", "B"]], "prior": 3}
    first, second = create(api, "candidate-sets", {"candidates": [mine, unnamed]})["candidates"]
    assert first.items() >= (mine | {"prior": 0.75, "nodes": list("ABC"), "undirected": []}).items()
    (again,) = create(api, "candidate-sets", {"candidates": [unnamed]})["candidates"]
    assert again["name"] == second["name"]
    cycle, loop = {"directed": [["A", "B"], ["B", "A"]]}, {"directed": [["A", "A"]]}
    for candidates in [cycle], [loop], [unnamed, unnamed]:
        post(api, "/v1/candidate-sets", {"candidates": candidates}, 422)


def test_generated_candidates(api, clinic):
    assert len(create(api, "candidate-sets", {"pog": CHAIN})["candidates"]) == 3
    usual = create(api, "candidate-sets", {"dataset": clinic})["candidates"]
    hundred = create(api, "candidate-sets", {"dataset": clinic, "count": 100})["candidates"]
    assert usual == hundred and len(usual) >= 100
    request = {"dataset": clinic, "count": 5, **KNOWLEDGE}
    made = [create(api, "candidate-sets", request)["id"]]
    made.append(create(api, "sessions", request)["candidate_set"])
    for each in made:
        candidates = api.get(f"/v1/candidate-sets/{each}")["candidates"]
        assert 5 <= len(candidates) < 100
        for candidate in candidates:
            assert_obeys_knowledge(candidate)


def test_candidates_are_paged_past_a_thousand(daemon):
    api = daemon.api
    api.check = None  # the schema would take seconds over so many graphs
    pairs = {"undirected": [[f"A{i}", f"B{i}"] for i in range(10)]}  # 1,024 DAGs
    first = post(api, "/v1/candidate-sets", {"pog": pairs}, 201)
    rest = api.get(f"/v1/candidate-sets/{first['id']}?after={first['next']}")
    assert (len(first["candidates"]), len(rest["candidates"])) == (1000, 24)


def test_a_sessions_defaults_and_state(api, either_way):
    state = create(api, "sessions", {"candidate_set": either_way})
    defaults = {
        "likelihood": "bdeu",
        "ess": 1,
        "evaluation_cost": 0.01,
        "decision_costs": "zero_one",
        "reliability": 0.9,
        "sources": 1,
        "order": "best",
        "seed": 0,
    }
    assert api.get(f"/v1/sessions/{state['id']}/settings").items() >= defaults.items()
    assert (state["dataset"], state["candidate_set"]) == (None, either_way)
    assert (state["rows"], state["rows_used"], state["warnings"]) == (0, 0, [])
    assert state["posterior"] == [0.5, 0.5]
    assert state["edges"] == [{"between": ["A", "B"], "absent": 0, "forward": 0.5, "backward": 0.5}]
    decision = state["decision"]
    chosen = EITHER_WAY[decision["candidate"]]
    assert (decision["name"], decision["graph"]["directed"]) == (chosen["name"], chosen["directed"])
    assert (decision["expected_loss"], decision["tied"]) == (0.5, [0, 1])
    open_edge = {"nodes": ["A", "B"], "directed": [], "undirected": [["A", "B"]]}
    assert decision["pog"] == state["pog"] == open_edge
    assert (state["next"]["action"], state["next"]["between"]) == ("ask", ["A", "B"])
    # The price, 9% of a wrong direction, and half of the 10% that the edge is missed.
    assert state["next"]["expected_cost"] == approx(0.01 + 0.09 + 0.05)


@pytest.mark.parametrize(
    ("fields", "cost"),
    [
        ({"reliability": 1}, 0.01),
        ({"evaluation_cost": 0.1}, 0.24),
        (
            {"evaluation_cost": {"default": 1, "pairs": [{"between": ["B", "A"], "cost": 0.2}]}},
            0.34,
        ),
        ({"decision_costs": "shd", "order": "ranked", "seed": 7}, 0.15),
        ({"decision_costs": [[0, 2], [2, 0]]}, 0.29),
        # A second source pays only after the first has missed the edge.
        ({"sources": 2}, 0.01 + 0.09 + 0.1 * 0.15),
    ],
)
def test_a_sessions_fields(api, either_way, fields, cost):
    state = create(api, "sessions", {"candidate_set": either_way, **fields})
    assert state["next"]["expected_cost"] == approx(cost)


def test_evidence_and_the_reasons_to_stop(api, either_way):
    def after(evidence):
        state = create(api, "sessions", {"candidate_set": either_way})
        later = post(api, f"/v1/sessions/{state['id']}/evidence", evidence)
        assert later["version"] > state["version"] and "between" not in later["next"]
        return later["posterior"], later["next"]["action"], later["next"]["reason"]

    report = {"between": ["B", "A"], "finding": "forward"}
    assert after(report) == (approx([0.1, 0.9]), "stop", "no_questions_left")
    assert after([report | {"reliability": 1, "source": "ward-3"}]) == ([0, 1], "stop", "settled")
    dear = create(api, "sessions", {"candidate_set": either_way, "evaluation_cost": 1})
    assert dear["next"]["reason"] == "not_worth_the_cost"


@pytest.mark.parametrize("likelihood", ["bdeu", "bic", "mutual_information"])
def test_sessions_follow_their_dataset(api, either_way, likelihood):
    dataset = create(api, "datasets", "A,B\nx,x\ny,y\n")["id"]
    fields = {"dataset": dataset, "candidate_set": either_way, "likelihood": likelihood}
    one, other = (f"/v1/sessions/{create(api, 'sessions', fields)['id']}" for _ in range(2))
    with api.events(f"{other}/events") as events:
        assert next(events)["rows"] == 2
        state = post(api, f"{one}/observations", {"A": "x", "B": "y"})
        assert (state["rows"], state["rows_used"], state["batch"]) == (3, 3, 2)
        assert next(events)["rows"] == 3
        post(api, f"/v1/datasets/{dataset}/rows", {"A": "x", "B": "x"})
        assert next(events)["rows"] == 4
    assert ("evaluated" in state) == ("trace" in state) == (likelihood == "mutual_information")


def test_a_sessions_query(api, either_way):
    dataset = create(api, "datasets", "A,B\nx,x\nx,x\nx,y\ny,y\n")["id"]
    session = create(api, "sessions", {"dataset": dataset, "candidate_set": either_way, "ess": 4})
    query = {"targets": ["B"], "given": {"A": "x"}}
    reply = post(api, f"/v1/sessions/{session['id']}/query", query)
    assert reply["marginals"] == {"B": approx({"x": 3 / 5, "y": 2 / 5})}


def test_a_policy_solved_ahead(api, either_way):
    fields = {"candidate_set": either_way, "reliability": 0.77}
    policy = post(api, "/v1/policies", fields, 201)["id"]
    assert policy in [each["id"] for each in api.get("/v1/policies")["items"]]
    assert create(api, "sessions", fields)["policy"] == {"id": policy, "cached": True}


@pytest.mark.parametrize(
    "algorithm", ["auto", "pc", "framework", "ges", "hc", "tabu", "chow_liu", "exact"]
)
def test_algorithms(api, clinic, algorithm):
    request = {"dataset": clinic, "algorithm": algorithm, "seed": 1, **KNOWLEDGE}
    reply = post(api, "/v1/learn", request)
    assert_obeys_knowledge(reply["dag"])
    assert reply["pog"].keys() == {"nodes", "directed", "undirected"}
    assert reply["score"] < 0 <= reply["seconds"]
    assert algorithm == "auto" or reply["score_name"] == "bic"


@pytest.mark.parametrize("score", ["bic", "bdeu", "k2", "aic", "qnml"])
def test_scores(api, clinic, score):
    request = {"dataset": clinic, "score": score}
    learned = post(api, "/v1/learn", request)
    scored = post(api, "/v1/graphs/score", request | {"graph": learned["dag"]})
    assert (learned["score_name"], learned["score"]) == (score, approx(scored["score"]))


def test_learnings_defaults_and_bootstrap(api, clinic):
    assert post(api, "/v1/learn", {"dataset": clinic})["algorithm"] == "auto"
    pc = {"dataset": clinic, "algorithm": "pc"}
    usual, lax = post(api, "/v1/learn", pc), post(api, "/v1/learn", pc | {"alpha": 0.9})
    assert (usual["test"], usual["alpha"]) == ("g2", 0.01)
    assert len(lax["dag"]["directed"]) > len(usual["dag"]["directed"])
    edges = post(api, "/v1/learn", pc | {"bootstrap": 4})["edges"]
    assert ["Apnoea", "Snoring"] in [edge["between"] for edge in edges]
    assert all(edge["absent"] + edge["forward"] + edge["backward"] == 1 for edge in edges)


def test_graph_tools(api):
    def tool(name, **fields):
        return post(api, f"/v1/graphs/{name}", fields)

    chain = {"nodes": ["D"], "directed": [["A", "B"], ["B", "C"]]}
    assert tool("pog", graph=chain)["pog"] == {"nodes": list("ABCD"), "directed": [], **CHAIN}
    listed = tool("dags", graph=CHAIN, limit=2)
    assert (listed["count"], len(listed["dags"])) == ("3", 2)
    assert len(tool("dags", graph={"undirected": [[a, a * 2] for a in "ABCDEFG"]})["dags"]) == 100
    assert tool("separation", graph=chain, between=[["A"], ["C"]], given=["B"])["separated"]
    assert not tool("separation", graph=chain, between=[["A"], ["C"]])["separated"]
    guess = {"directed": [["A", "B"], ["C", "B"], ["A", "D"]]}
    figures = {"ce": 1, "me": 0, "wo": 1, "wc": 1, "ge": 2, "shd": 3}
    assert tool("compare", graph=guess, truth=chain).items() >= figures.items()
    coin = create(api, "datasets", "A\nx\ny\n")["id"]
    score = tool("score", graph={}, dataset=coin, score="bdeu", ess=2)["score"]
    assert score == approx(math.log(1 / 2 * 1 / 3))


def test_networks(api):
    dataset = create(api, "datasets", "A,B\nx,x\nx,x\nx,y\ny,y\n")["id"]
    fitted = create(api, "networks", {"dataset": dataset, "graph": {"directed": [["A", "B"]]}})
    bif = api.get(f"/v1/networks/{fitted['id']}?format=bif")
    imported = create(api, "networks", bif, "?format=bif")
    assert imported["graph"] == {"nodes": ["A", "B"], "directed": [["A", "B"]], "undirected": []}
    path = f"/v1/networks/{imported['id']}"
    reply = post(api, f"{path}/query", {"targets": ["B"], "given": {"A": "x"}})
    assert reply["marginals"] == {"B": approx({"x": 2.25 / 3.5, "y": 1.25 / 3.5})}
    one, again, other = (post(api, f"{path}/sample", {"rows": 99, "seed": s}) for s in (1, 1, 2))
    assert one == again != other
    assert one.splitlines()[0] == "A,B" and len(one.splitlines()) == 100
