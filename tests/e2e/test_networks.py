"""/v1/networks and a session's query, against products of tables in NumPy."""

import csv
import io
import itertools
import math

import numpy as np
import pytest

from harness.networks import Network, parse_bif, random_network

TRUTH = random_network(6, seed=3)
NAMES = sorted(TRUTH.states)
A, B, C, D = NAMES[:4]

LAMP = {
    "variables": [
        {"name": "switch", "states": ["true", "false"], "table": [[0.25, 0.75]]},
        {"name": "day", "states": ["1", "2"], "table": [[0.5, 0.5]]},
        {"name": "lamp", "states": ["on", "off"], "parents": ["switch"], "table": [[1, 0], [0, 1]]},
    ]
}


def joint(network, forced=()):
    """An axis for each name, in their order."""
    names, operands = sorted(network.states), []
    for name, table in network.tables.items():
        axes = [names.index(member) for member in (*network.parents[name], name)]
        operands += [np.ones_like(table) if name in forced else table, axes]
    return np.einsum(*operands, range(len(names)))


def restricted(network, findings, forced=()):
    cells = joint(network, forced)
    for axis, name in enumerate(sorted(network.states)):
        if name in findings:
            wrong = [state != findings[name] for state in network.states[name]]
            np.moveaxis(cells, axis, 0)[wrong] = 0
    return cells


def marginal(cells, axis):
    return np.moveaxis(cells, axis, 0).reshape(cells.shape[axis], -1).sum(1) / cells.sum()


def network_of(reply):
    variables = reply["variables"]
    states = {v["name"]: v["states"] for v in variables}
    shapes = {v["name"]: [len(states[m]) for m in (*v["parents"], v["name"])] for v in variables}
    tables = {v["name"]: np.reshape(v["table"], shapes[v["name"]]) for v in variables}
    return Network(states, {v["name"]: v["parents"] for v in variables}, tables)


def probabilities(answer, name):
    return list(answer["marginals"][name].values())


@pytest.fixture(scope="module")
def truth(api):
    return "/v1/networks/" + api.post("/v1/networks?format=bif", TRUTH.bif())["id"]


@pytest.fixture(scope="module")
def lamp(api):
    return "/v1/networks/" + api.post("/v1/networks", LAMP)["id"]


def dataset(api, rows):
    return api.post("/v1/datasets", rows)["id"]


def test_a_query_equals_the_product_of_the_tables(api, truth):
    given, forced = {A: "s1", D: "s0"}, {B: "s0"}
    answer = api.post(f"{truth}/query", {"given": given, "do": forced, "most_probable": True})
    cells = restricted(TRUTH, given | forced, forced)
    for axis, name in enumerate(NAMES):
        assert probabilities(answer, name) == pytest.approx(marginal(cells, axis), abs=1e-12)
    assert answer["evidence_probability"] == pytest.approx(cells.sum())
    best = zip(NAMES, np.unravel_index(cells.argmax(), cells.shape), strict=True)
    states = {name: f"s{state}" for name, state in best if name not in given | forced}
    assert answer["most_probable"]["states"] == states
    assert answer["most_probable"]["probability"] == pytest.approx(cells.max() / cells.sum())


def test_a_batch_answers_each_case(api, truth):
    cases = [{"given": {A: "s0"}}, {"do": {A: "s1"}, "targets": [B]}, {}]
    results = api.post(f"{truth}/query", {"targets": [C], "cases": cases})["results"]
    for case, result in zip(cases, results, strict=True):
        assert {"method": "exact"} | result == api.post(f"{truth}/query", {"targets": [C]} | case)
    assert api.post(f"{truth}/query", {"cases": []})["results"] == []


def test_values_need_not_be_strings_and_idle_findings_are_named(api, lamp):
    query = {"given": {"switch": True, "day": 1.0, "lamp": None}, "targets": ["lamp"]}
    answer = api.post(f"{lamp}/query", query | {"bearing_by_target": True})
    assert answer["marginals"] == {"lamp": {"on": 1, "off": 0}}
    assert answer["no_bearing"] == ["day"]
    assert answer["no_bearing_on"] == {"lamp": ["day"]}


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"targets": ["Lamp"]}, 'targets: There is no variable "Lamp". The variables are "day"'),
        ({"given": {"lamp": "dim"}}, '"on", "off"'),
        ({"given": {"lamp": "on", "switch": "false"}}, "probability of zero"),
        ({"cases": [{}, {"given": {"lamp": "on"}, "do": {"switch": False}}]}, "cases[1]: "),
        ({"cases": [{"do": {"x": 1}}]}, "cases[0].do: "),
        ({"given": {"lamp": "on"}, "do": {"lamp": "on"}}, "not both"),
        ({"cases": [], "given": {}}, "inside each case"),
        ({"interval": 0.9}, "dirichlet"),
        ({"samples": 10}, "likelihood_weighting"),
        ({"method": "likelihood_weighting", "most_probable": True}, "exact method"),
        ({"evidence": {}}, "evidence"),
    ],
)
def test_a_bad_query_is_refused(api, lamp, query, words):
    api.refused(422, words, "POST", f"{lamp}/query", query)


def test_a_tree_past_the_memory_limit_names_the_approximate_method(api):
    roots = [f"R{i:02}" for i in range(40)]
    variables = [{"name": root, "states": ["0", "1"], "table": [[0.5, 0.5]]} for root in roots]
    table = [[0.5, 0.5], [0.49, 0.51], [0.49, 0.51], [0.5, 0.5]]
    children = [
        {"name": a + b, "states": ["0", "1"], "parents": [a, b], "table": table}
        for a in roots
        for b in roots
        if a < b
    ]
    path = f"/v1/networks/{api.post('/v1/networks', {'variables': variables + children})['id']}"
    query = {"targets": ["R00"], "given": {child["name"]: "0" for child in children}}
    api.refused(422, "likelihood_weighting", "POST", f"{path}/query", query)
    answer = api.post(f"{path}/query", query | {"method": "likelihood_weighting", "samples": 5000})
    assert abs(answer["marginals"]["R00"]["0"] - 0.5) < 4 * answer["standard_errors"]["R00"]["0"]
    assert 100 < answer["effective_samples"] < 5120


def test_exports_hold_the_same_network(api, truth):
    original = api.get(truth)
    assert joint(network_of(original)) == pytest.approx(joint(TRUTH))
    assert joint(parse_bif(api.get(f"{truth}?format=bif"))) == pytest.approx(joint(TRUTH))
    for name in ("bif", "net", "json"):
        copy = api.post(f"/v1/networks?format={name}", api.get(f"{truth}?format={name}"))
        assert copy["variables"] == original["variables"]
        assert copy["source"] == {"format": name}
    assert original["graph"]["directed"] == TRUTH.edges
    assert api.get(f"{truth}?format=dot").startswith("digraph")
    same = {"graph": {"network": original["id"]}, "truth": TRUTH.graph}
    assert api.post("/v1/graphs/compare", same)["ge"] == 0


def test_numbers_are_printed_as_printf_prints_them(api):
    edges = [np.nextafter(10.0**-k, side) for k in range(1, 6) for side in (0, 1)]
    halves = [(2 * k + 1) / 2**16 for k in range(4000, 4020)]
    shares = [
        *edges,
        *halves,
        0.1,
        1e-4,
        1e-15,
        *10 ** np.random.default_rng(1).uniform(-5, 0, 200),
    ]
    parent = {
        "name": "A",
        "states": list(map(str, range(len(shares)))),
        "table": [[1] + [0] * (len(shares) - 1)],
    }
    child = {
        "name": "B",
        "states": ["a", "b"],
        "parents": ["A"],
        "table": [[p, 1 - p] for p in shares],
    }
    text = api.ok("POST", "/v1/networks", {"variables": [parent, child]}).data.decode()
    assert ",".join(f"[{p:.15g},{1 - p:.15g}]" for p in shares) in text


def test_odd_names_survive_every_format(api):
    states = ['say "no"', "a, b", "血圧", "=1+1", "(0, 5]"]
    variables = [
        {"name": "blood pressure", "states": states, "table": [[0.2] * 5]},
        {"name": "table", "states": ["only"], "parents": ["blood pressure"], "table": [[1]] * 5},
    ]
    original = api.post("/v1/networks", {"variables": variables})
    path = f"/v1/networks/{original['id']}"
    for name in ("bif", "net"):
        text = api.get(f"{path}?format={name}")
        assert text.isascii()
        assert api.post(f"/v1/networks?format={name}", text)["variables"] == original["variables"]
    stored = api.post("/v1/datasets", api.post(f"{path}/sample", {"rows": 200}))["variables"]
    assert {v["name"]: set(v["states"]) for v in stored}["blood pressure"] == set(states)


def test_a_bad_file_is_refused_with_its_place(api):
    before = api.get("/v1/networks")
    cut_off = "\n".join(TRUTH.bif().splitlines()[:22])
    api.refused(400, "line 22: The file ends", "POST", "/v1/networks?format=bif", cut_off)
    api.refused(422, "?format=bif", "POST", "/v1/networks", TRUTH.bif())
    api.refused(422, "json, bif or net", "POST", "/v1/networks?format=xml", "<a/>")
    wrong = {"variables": [{"name": "A", "states": ["a", "b"], "table": [[0.5, 0.6]]}]}
    api.refused(
        422, 'variables[0]: The probabilities of "A" sum to 1.1', "POST", "/v1/networks", wrong
    )
    api.refused(422, "differ", "POST", "/v1/networks", LAMP | {"graph": {}})
    assert api.get("/v1/networks") == before


def test_fitting_smooths_by_default_and_keeps_lone_variables(api):
    rows = dataset(api, "A,B,C\nx,u,k\nx,u,k\nx,v,k\ny,v,k\n")
    request = {"dataset": rows, "graph": {"directed": [["A", "B"]]}}
    smoothed = api.post("/v1/networks", request)
    assert smoothed["graph"]["nodes"] == ["A", "B", "C"]
    expected = np.array([[2.25 / 3.5, 1.25 / 3.5], [0.25 / 1.5, 1.25 / 1.5]])
    assert network_of(smoothed).tables["B"] == pytest.approx(expected)
    plain = api.post("/v1/networks", request | {"method": "maximum_likelihood"})
    assert network_of(plain).tables["B"] == pytest.approx(np.array([[2 / 3, 1 / 3], [0, 1]]))
    api.refused(422, "graph: ", "POST", "/v1/networks", request | {"graph": {"nodes": ["Z"]}})
    api.refused(422, "dataset: ", "POST", "/v1/networks", request | {"dataset": "none"})
    api.refused(422, "either", "POST", "/v1/networks", {"dataset": rows})


def test_a_pog_is_fitted_through_an_extension_that_the_reply_names(api):
    rows = dataset(api, "A,B,C\nx,u,k\ny,v,l\n")
    pog = {"undirected": [["A", "B"], ["B", "C"]]}
    fitted = api.post("/v1/networks", {"dataset": rows, "graph": pog})
    edges = fitted["graph"]["directed"]
    assert fitted["source"]["extension"] == edges
    assert sorted(map(sorted, edges)) == pog["undirected"]
    assert edges != [["A", "B"], ["C", "B"]]


def test_em_recovers_the_truth_and_held_out_rows_are_weighed(api):
    rows = dataset(api, TRUTH.sample(20000, seed=1).blanked(0.2, seed=2).csv())
    fitted = api.post("/v1/networks", {"dataset": rows, "graph": TRUTH.graph})
    assert fitted["source"]["em"]["converged"]
    network = network_of(fitted)
    assert np.abs(joint(network) - joint(TRUTH)).sum() < 0.05
    held_out = TRUTH.sample(50, seed=3).blanked(0.1, seed=4)
    expected = sum(math.log(restricted(network, held_out.row(i)).sum()) for i in range(50))
    path = f"/v1/networks/{fitted['id']}/log-likelihood"
    found = api.post(path, {"dataset": dataset(api, held_out.csv())})
    assert (found["log_likelihood"], found["rows"]) == (pytest.approx(expected), 50)
    api.refused(422, "dataset: ", "POST", path, {"dataset": dataset(api, "Z\na\nb\n")})


def test_raw_numbers_go_through_the_cuts_of_the_network(api):
    declared = [{"name": "age", "cuts": [40, 65]}]
    rows = [{"age": age, "ill": age > 64} for age in range(20, 90)]
    request = {"dataset": dataset(api, {"variables": declared, "rows": rows})}
    fitted = api.post("/v1/networks", request | {"graph": {"directed": [["age", "ill"]]}})
    copy = api.post("/v1/networks?format=net", api.get(f"/v1/networks/{fitted['id']}?format=net"))
    assert copy["variables"] == fitted["variables"]
    cases = [{"given": {"age": age}} for age in (64.9, "65", 300)]
    results = api.post(f"/v1/networks/{copy['id']}/query", {"cases": cases, "interval": 0.95})
    assert [round(r["marginals"]["ill"]["true"]) for r in results["results"]] == [0, 1, 1]
    low, high = results["results"][1]["interval"]["bounds"]["ill"]["true"]
    assert 0.85 < low < high <= 1
    held_out = {"dataset": dataset(api, "age,ill\n70.5,true\n71.5,true\n")}
    found = api.post(f"/v1/networks/{copy['id']}/log-likelihood", held_out)
    assert found["per_row"] == pytest.approx(math.log((25 + 1 / 6) / 71))


def test_a_state_may_not_be_a_number_of_another_bin(api):
    age = {"name": "age", "states": ["0", "1"], "cuts": [50], "table": [[0.1, 0.9]]}
    api.refused(422, 'The state "1" of "age"', "POST", "/v1/networks", {"variables": [age]})
    api.post("/v1/networks", {"variables": [age | {"states": ["0", "50"]}]})


def test_a_sampled_row_is_never_an_empty_line(api):
    blank = api.post("/v1/networks", {"variables": [{"name": "A", "states": [""], "table": [[1]]}]})
    assert api.post(f"/v1/networks/{blank['id']}/sample", {"rows": 2}) == 'A\n""\n""\n'


def test_samples_are_seeded_and_follow_the_network(api, truth):
    text = api.post(f"{truth}/sample", {"rows": 40000, "seed": 1, "do": {A: "s1"}})
    assert text.startswith(api.post(f"{truth}/sample", {"rows": 9, "seed": 1, "do": {A: "s1"}}))
    header, *rows = csv.reader(io.StringIO(text))
    assert (header, len(rows)) == (NAMES, 40000)
    cells = restricted(TRUTH, {A: "s1"}, [A])
    for axis, column in enumerate(zip(*rows, strict=True)):
        shares = [column.count(state) / len(rows) for state in TRUTH.states[NAMES[axis]]]
        assert shares == pytest.approx(marginal(cells, axis), abs=0.01)


def test_a_sample_of_many_pieces_arrives_whole(api, truth):
    longer, shorter = (api.post(f"{truth}/sample", {"rows": rows}) for rows in (200001, 100000))
    assert len(longer) == 18 * 200001 + longer.index("\n") + 1
    assert longer.startswith(shorter)
    assert set(longer.splitlines()[1:]) <= {
        ",".join(states) for states in itertools.product(*map(TRUTH.states.get, NAMES))
    }


def test_a_network_outlives_a_restart_and_its_dataset(daemon):
    api = daemon.api
    rows = dataset(api, TRUTH.sample(100, seed=1).csv())
    created = api.post("/v1/networks?id=kept", {"dataset": rows, "graph": TRUTH.graph})
    query = {"given": {A: "s0"}, "interval": 0.9}
    answer = api.post("/v1/networks/kept/query", query)
    api.delete(f"/v1/datasets/{rows}")
    daemon.restart()
    assert api.get("/v1/networks/kept") == created
    assert api.post("/v1/networks/kept/query", query) == answer
    assert [item["edge_count"] for item in api.get("/v1/networks")["items"]] == [len(TRUTH.edges)]
    api.delete("/v1/networks/kept")
    api.refused(404, "kept", "POST", "/v1/networks/kept/query", {})


def test_a_session_averages_its_candidates_and_follows_new_rows(api):
    graphs = [[[A, B], [B, C]], [[C, B], [B, A]], [[A, B], [C, B]], [[A, C]], []]
    candidates = api.post("/v1/candidate-sets", {"candidates": [{"directed": g} for g in graphs]})
    sample = TRUTH.sample(60, seed=5)
    rows = dataset(api, sample.csv(0, 20))
    state = api.post("/v1/sessions", {"candidate_set": candidates["id"], "dataset": rows})
    path = f"/v1/sessions/{state['id']}"
    for start in (20, 40):
        state = api.post(f"{path}/observations", sample.csv(start, start + 20))
        fits = [
            api.post("/v1/networks", {"dataset": rows, "graph": {"directed": g}}) for g in graphs
        ]
        for given, forced in (({C: "s0", D: "s0"}, {}), ({C: "s0"}, {B: "s1"})):
            answer = api.post(f"{path}/query", {"targets": [A], "given": given, "do": forced})
            cells = sum(
                weight * restricted(network_of(fit), given | forced, forced)
                for weight, fit in zip(state["posterior"], fits, strict=True)
            )
            assert probabilities(answer, A) == pytest.approx(marginal(cells, 0), abs=1e-9)
            assert answer["evidence_probability"] == pytest.approx(cells.sum())
            assert (answer["version"], answer["rows"]) == (state["version"], start + 20)
    answer = api.post(f"{path}/query", {"targets": [A], "given": {D: "s0"}, "interval": 0.9})
    assert (answer["no_bearing"], answer["interval"]["covers"]) == ([D], ["tables", "structure"])
    decided = api.post("/v1/networks", {"session": state["id"]})
    assert decided["graph"]["directed"] == state["decision"]["graph"]["directed"]

    bare = api.post("/v1/sessions", {"candidate_set": candidates["id"]})["id"]
    api.refused(422, "no dataset", "POST", f"/v1/sessions/{bare}/query", {})


@pytest.mark.parametrize("copies", [1, 6])
def test_a_session_is_not_misled_by_cells_that_are_blank_for_a_reason(api, copies):
    """Half of all patients are ill, and most of those with a sign were never diagnosed."""
    counts = {"no,no": 450, "yes,no": 50, "no,yes": 15, "yes,yes": 135, ",yes": 350}
    rows = dataset(api, "Ill,Sign\n" + "".join(f"{r}\n" * n * copies for r, n in counts.items()))
    both = api.post("/v1/candidate-sets", {"pog": {"undirected": [["Ill", "Sign"]]}})
    session = api.post("/v1/sessions", {"candidate_set": both["id"], "dataset": rows})
    path = f"/v1/sessions/{session['id']}"

    def ill(**fields):
        return api.post(f"{path}/query", {"targets": ["Ill"], **fields})["marginals"]["Ill"]["yes"]

    assert ill() == pytest.approx(0.5, abs=2e-3)
    assert ill(given={"Sign": "yes"}) == pytest.approx(0.9, abs=2e-3)
    assert ill(missing="available_cases") == pytest.approx((185 / 650 + 0.5) / 2, abs=2e-3)
    assert api.post(f"{path}/query", {})["em"]["incomplete_rows"] == 350 * copies
    api.post(f"{path}/observations", "Ill,Sign\n" + ",no\n" * 1000 * copies)
    assert ill() == pytest.approx(0.3, abs=2e-3)
    fitted = api.post("/v1/networks", {"session": session["id"]})["id"]
    api.refused(422, "session's query", "POST", f"/v1/networks/{fitted}/query", {"missing": "em"})


def test_a_session_says_how_few_rows_stand_behind_its_tables(api):
    rows = dataset(api, "A,B,C\nx,u,k\ny,v,l\nx,,k\n,u,l\ny,,k\n")
    only = api.post("/v1/candidate-sets", {"candidates": [{"directed": [["A", "B"]]}]})
    session = api.post("/v1/sessions", {"candidate_set": only["id"], "dataset": rows})
    for target, used in (("A", 4), ("B", 2), ("C", 5)):
        answer = api.post(f"/v1/sessions/{session['id']}/query", {"targets": [target]})
        assert (answer["rows"], answer["rows_used"]) == (5, used)
