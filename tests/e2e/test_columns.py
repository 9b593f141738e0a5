"""What is made of each column, and changing it."""

import random
from collections import Counter

import pytest

GRAPH = {"directed": [["A", "B"]]}
RIVALS = {"candidates": [GRAPH, {"nodes": ["A", "B"]}]}


def table(**columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join([",".join(columns), *(",".join(map(str, row)) for row in rows), ""])


def variables(dataset):
    return {variable["name"]: variable for variable in dataset["variables"]}


def column(api, values, query="", name="A"):
    dataset = api.post(f"/v1/datasets{query}", table(**{name: values}, B=["x"] * len(values)))
    return dataset["variables"][0]


def score(api, dataset):
    request = {"graph": GRAPH, "dataset": dataset["id"], "score": "bdeu"}
    return api.post("/v1/graphs/score", request)["score"]


def patch(api, dataset, *declared, **more):
    body = {"variables": declared, **more}
    return variables(api.ok("PATCH", f"/v1/datasets/{dataset['id']}", body).body)


def test_missing_words_are_counted_and_none_is_a_state(api):
    values = ["None", "", "NA", "NA", "N/A", "#N/A", "NaN", "NULL", "?", "-99.0"]
    usual = column(api, values)
    assert (usual["states"], usual["missing"]) == (["-99", "None"], 8)
    assert usual["missing_words"]["NA"] == 2
    assert column(api, values, "?missing=")["missing"] == 1
    assert column(api, values, "?missing=None,-99")["missing"] == 3


def test_declared_states_keep_their_order_and_refuse_others(api):
    declared = [{"name": "A", "states": ["yes", "NA", 1, "AA"]}]
    rows = [{"A": "YES"}, {"A": "NA"}, {"A": 1.0}, {"A": "NULL"}]
    dataset = api.post("/v1/datasets", {"variables": declared, "rows": rows})
    assert variables(dataset)["A"]["states"] == ["yes", "NA", "1", "AA"]
    assert variables(dataset)["A"]["missing"] == 1
    path = f"/v1/datasets/{dataset['id']}"
    api.refused(422, 'Row 2: "A" has no state "aa"', "POST", f"{path}/rows", [{}, {"A": "aa"}])
    assert api.get(path) == dataset


def test_words_fold_and_codes_must_be_asked_about(api):
    dataset = api.post("/v1/datasets", table(A=["Yes", "yes", "YES", "Yes", "No", "no"]))
    assert variables(dataset)["A"]["states"] == ["no", "Yes"]
    assert variables(dataset)["A"]["read_as"] == {"yes": "Yes", "YES": "Yes", "No": "no"}
    assert "letter case" in dataset["warnings"][0]
    genes = ["AA", "Aa", "aa"]
    assert '"A"' in api.refused(422, "case=fold|keep", "POST", "/v1/datasets", table(A=genes))
    assert column(api, genes, "?case=keep")["states"] == genes
    assert column(api, genes, "?case=fold")["states"] == ["aa"]


def test_near_spellings_are_pointed_out_and_can_be_merged(api):
    dataset = api.post("/v1/datasets", table(A=["yes", "yes.", "Y", "no", "-"]))
    assert '"yes" and "yes."' in dataset["warnings"][1]
    merged = patch(api, dataset, {"name": "A", "aliases": {"yes.": "yes", "Y": "yes", "-": None}})
    assert (merged["A"]["states"], merged["A"]["missing"]) == (["no", "yes"], 1)
    assert api.post(f"/v1/datasets/{dataset['id']}/rows", {"A": "Y"})["new_states"] == {}


def test_what_databases_write_for_no_value_is_missing(api):
    assert column(api, ["x", "\\N", "<NA>", "NaT", "#NULL!"])["missing"] == 4


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([{"A": 1}, {"A": "."}], 'the state "."'),
        ([{"A": 1}, {"A": "#DIV/0!"}], 'the state "#DIV/0!"'),
        ([{"A": 1}, {"A": "01"}], '"1" and "01"'),
        ([{"Age": 1}, {"age": 2}], 'named "age"'),
        ([{"A": "+"}, {"A": "-"}], None),
    ],
)
def test_a_doubtful_state_or_name_is_pointed_out(api, rows, words):
    warnings = api.post("/v1/datasets", rows)["warnings"]
    assert [words in warning for warning in warnings] == [True] * bool(words)


@pytest.mark.parametrize(
    ("name", "first", "step", "role"),
    [
        ("admitted", 45300, 3, "ignore"),
        ("admitted", 20240101, 1, "ignore"),
        ("date_of_birth", 21000, 371, "ignore"),
        ("patient_no", 100, 7, "ignore"),
        ("Subject", 100, 7, "ignore"),
        ("Unnamed: 0", 0, 1, "ignore"),
        ("salary", 41000, 250, "number"),
        ("cell_number", 100, 7, "number"),
        ("cost per patient", 100, 7, "number"),
    ],
)
def test_numbers_that_measure_nothing_are_left_out_though_they_repeat(api, name, first, step, role):
    assert column(api, [first + step * (i % 30) for i in range(120)], name=name)["role"] == role


def test_states_written_as_numbers_are_labels(api):
    first, second = [1, 2, 3, 3, 1, 2, 2], [3, 3, 10, 10, 3, 10, 3]
    numbers = api.post("/v1/datasets", table(A=first, B=second))
    words = api.post("/v1/datasets", table(A=[f"a{a}" for a in first], B=[f"b{b}" for b in second]))
    assert variables(numbers)["B"]["states"] == ["3", "10"]
    assert score(api, numbers) == score(api, words)


def test_two_batches_give_the_posterior_of_one_upload(api):
    first, second = "x,u\nx,u\ny,v\ny,u\n", "z,v\nz,v\nx,u\na,u\n"
    rivals = api.post("/v1/candidate-sets", RIVALS)["id"]

    def session(text):
        dataset = api.post("/v1/datasets", "A,B\n" + text)["id"]
        return api.post("/v1/sessions", {"dataset": dataset, "candidate_set": rivals})

    parted = api.post(f"/v1/sessions/{session(first)['id']}/observations", "A,B\n" + second)
    assert parted["posterior"] == session(first + second)["posterior"] != [0.5, 0.5]


def test_decimals_are_cut_once_and_later_rows_give_raw_numbers(api):
    values = [round(value / 7.3, 4) for value in random.Random(1).sample(range(5000), 1000)]
    dataset = api.post("/v1/datasets", table(A=values, B=["x"] * 1000))
    before = variables(dataset)["A"]
    sizes = Counter(sum(value >= cut for cut in before["cuts"]) for value in values)
    assert len(before["states"]) == len(sizes) == 4
    assert all(200 < size < 300 for size in sizes.values())
    assert all(cut % 10 == 0 for cut in before["cuts"])
    path = f"/v1/datasets/{dataset['id']}"
    api.post(f"{path}/rows", [{"A": 1e6 + i} for i in range(2000)] + [{"A": before["states"][1]}])
    assert variables(api.get(path))["A"] == before
    api.refused(422, "Give a number", "POST", f"{path}/rows", {"A": "high"})


def test_own_cuts_equal_a_table_that_was_cut_beforehand(api):
    ages, ill = [3, 17.9, 18, 40, 64.5, 65, 90], list("nnynyyy")
    declared = [{"name": "A", "cuts": [18, 65], "states": ["child", "adult", "old"]}, {"name": "B"}]
    dataset = api.post("/v1/datasets", {"variables": declared})
    api.post(f"/v1/datasets/{dataset['id']}/rows", table(A=ages, B=ill))
    assert score(api, dataset) == score(api, api.post("/v1/datasets", table(A="ccaaaoo", B=ill)))


def test_text_among_numbers_is_refused_with_its_line(api):
    values = [i / 4 for i in range(60)] + ["unknown"]
    detail = api.refused(422, "?missing=", "POST", "/v1/datasets", table(A=values))
    assert detail.startswith("Line 62:")
    assert column(api, values, "?missing=unknown")["role"] == "number"
    assert len(column(api, values, "?category=A")["states"]) == 61


@pytest.mark.parametrize("start", [{}, {"variables": [{"name": "age"}, {"name": "bed"}]}])
def test_a_small_start_freezes_no_guess(api, start):
    path = f"/v1/datasets/{api.post('/v1/datasets', start)['id']}"
    api.post(f"{path}/rows", [{"age": 30 + i, "bed": f"b{i}"} for i in range(3)])
    assert variables(api.get(path))["age"]["provisional"]
    api.post(f"{path}/rows", [{"age": 33 + i % 60, "bed": f"b{i}"} for i in range(30)])
    assert variables(api.get(path))["bed"]["role"] == "ignore"
    api.post(f"{path}/rows", [{"age": 20 + i % 70, "bed": f"b{i % 30}"} for i in range(600)])
    found = variables(api.get(path))
    assert [(v["role"], v["provisional"]) for v in found.values()] == [
        ("number", False),
        ("category", False),
    ]


def test_identifiers_timestamps_and_text_are_left_out(api):
    draw, rows = random.Random(2), range(300)
    left_out = {
        "nummer": [1000 + 7 * i for i in rows],
        "chart": draw.sample(range(10**6, 10**7), 300),
        "PatientID": [5000 + i // 3 for i in rows],
        "code": [f"P{i:04d}" for i in rows],
        "seen": [f"2024-01-{1 + i % 28:02d} 08:00" for i in rows],
        "clock": [1.7e9 + 60.5 * i for i in rows],
        "note": [f"felt unwell for {i} hours" for i in rows],
    }
    kept = {
        "age": [draw.randrange(18, 90) for _ in rows],
        "income": draw.sample(range(20_000, 150_000), 300),
        "ward": [f"w{i % 40}" for i in rows],
    }
    text = table(**left_out, **kept)
    dataset = api.post("/v1/datasets", text)
    assert [warning.split('"')[1] for warning in dataset["warnings"]] == list(left_out)
    assert api.post("/v1/learn", {"dataset": dataset["id"]})["dag"]["nodes"] == list(kept)
    assert api.get(f"/v1/datasets/{dataset['id']}/rows") == text
    chosen = api.post("/v1/datasets?use=nummer,age", text)
    assert [v["name"] for v in chosen["variables"] if v["states"]] == ["nummer", "age"]
    api.refused(422, '?use=: There is no variable "agee"', "POST", "/v1/datasets?use=agee", text)


def test_a_list_of_columns_takes_names_with_commas(api):
    text = "age;age, in years;sex;ward\n1;2;3;4\n5;6;7;8\n"
    dataset = api.post("/v1/datasets?ignore=ward,age,%20in%20years,sex", text)
    assert [v["name"] for v in dataset["variables"] if v["role"] != "ignore"] == ["age"]


def test_a_treatment_changes_without_an_upload_and_lasts(daemon):
    api = daemon.api
    dataset = api.post("/v1/datasets", table(A=[i % 50 for i in range(200)], B=["x", "y"] * 100))
    path = f"/v1/datasets/{dataset['id']}"
    assert len(patch(api, dataset, {"name": "A", "role": "category"})["A"]["states"]) == 50
    assert patch(api, dataset, {"name": "A", "bins": 2}, missing=["y"])["B"]["missing"] == 100
    assert patch(api, dataset, {"name": "A", "cuts": [0.1]})["A"]["states"] == ["<0.1", ">=0.1"]
    before = api.get(path)
    for words, declared in [
        ("Stored row 1", {"name": "B", "states": ["z"]}),
        ("Keys must differ", {"name": "A", "role": "key"}),
        ("no variable", {"name": "C"}),
    ]:
        api.refused(422, words, "PATCH", path, {"variables": [declared]})
    daemon.restart()
    assert api.get(path) == before


def test_too_many_states_are_refused(api):
    dataset = api.post("/v1/datasets", table(A=["x", "y"] * 100))
    rows = table(A=[f"s{i}" for i in range(254)])
    api.refused(422, "limit of 255 states", "POST", f"/v1/datasets/{dataset['id']}/rows", rows)


def test_weights_equal_repeating_the_rows(api):
    draw = random.Random(3)
    rows = [(i / 3, draw.choice("uv"), draw.randrange(9)) for i in range(60)] + [(99, "w", 0)]
    weighted = api.post(
        "/v1/datasets?weight=n", "A,B,n\n" + "".join(f"{a},{b},{n}\n" for a, b, n in rows)
    )
    repeated = api.post("/v1/datasets", "A,B\n" + "".join(f"{a},{b}\n" * n for a, b, n in rows))
    assert weighted["variables"][:2] == repeated["variables"]
    assert weighted["total_weight"] == repeated["rows"]
    assert score(api, weighted) == score(api, repeated)
    path = f"/v1/datasets/{weighted['id']}/rows"
    for weight in [-1, 0.5, None, "many"]:
        api.refused(422, "Row 1: The weight", "POST", path, {"A": 1, "n": weight})
    api.refused(422, "limit", "POST", path, {"A": 1, "n": 10**15})


def test_experiments_tell_equivalent_graphs_apart(api):
    text = "A,B,n,set\n0,0,90,\n0,1,10,\n1,1,90,\n1,0,10,\n0,1,50,B\n1,1,50,B\n"
    dataset = api.post("/v1/datasets?weight=n&interventions=set", text)["id"]
    both = api.post("/v1/candidate-sets", {"candidates": [GRAPH, {"directed": [["B", "A"]]}]})
    session = api.post("/v1/sessions", {"dataset": dataset, "candidate_set": both["id"]})
    assert session["posterior"][0] > 0.999
    row = {"A": 0, "n": 1, "set": "A;C"}
    api.refused(422, 'no variable "C"', "POST", f"/v1/datasets/{dataset}/rows", row)
