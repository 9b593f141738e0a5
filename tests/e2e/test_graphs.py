"""The graph tools and formats through HTTP. tests/core/graph holds them to brute force."""

import itertools
import math
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"
ODD_NAMES = [
    "two words",
    " padded ",
    "a,b;c",
    'say "hi"',
    "back\\slash\\",
    "\\N\\n",
    "[a|b:c]",
    "%5B",
    "100%",
    "=SUM(A1)",
    "'=x",
    "<img src=x onerror=alert(1)>",
    "&amp;&x;",
    "-->",
    "痛み",
    "NA",
]


def edges(words):
    return [list(word) for word in words.split()]


def graph(directed="", undirected="", nodes=""):
    return {
        "nodes": sorted(set(directed + undirected + nodes) - {" "}),
        "directed": edges(directed),
        "undirected": edges(undirected),
    }


def clique(size):
    return {"undirected": list(itertools.combinations([f"V{i}" for i in range(size)], 2))}


def tool(api, name, sent, **fields):
    return api.post(f"/v1/graphs/{name}", {"graph": sent, **fields})


def test_pog_of_a_dag(api):
    dag = graph("AB BC DC CE", nodes="Z")
    assert tool(api, "pog", dag) == {"pog": graph("BC CE DC", "AB", "Z")}
    assert tool(api, "pog", {}) == {"pog": graph()}


def test_pog_under_knowledge(api):
    chain = graph("AB BC")
    assert tool(api, "pog", chain, forbidden=edges("BC"))["pog"] == graph("BA CB")
    assert tool(api, "pog", chain, tiers=[["B"], ["C"]])["pog"] == graph("BC", "AB")
    for words, knowledge in [
        ('"C" -> "B" is required', {"required": edges("AB CB")}),
        ("is ruled out", {"forbidden": edges("AB BA")}),
        ("max_parents is 0", {"max_parents": 0}),
        ('forbidden: There is no variable "Q"', {"forbidden": edges("AQ")}),
    ]:
        api.refused(422, words, "POST", "/v1/graphs/pog", {"graph": chain, **knowledge})


def test_close_and_extend(api):
    assert tool(api, "close", graph("AB", "BC DE")) == {
        "pog": graph("AB BC", "DE"),
        "forced": edges("BC"),
    }
    assert tool(api, "dag", graph("CB", "AB"))["dag"] == graph("BA CB")


def test_listing_and_counting(api):
    reply = tool(api, "dags", graph(undirected="AB BC"))
    assert reply["count"] == "3"
    assert sorted(dag["directed"] for dag in reply["dags"]) == [
        edges("AB BC"),
        edges("BA BC"),
        edges("BA CB"),
    ]
    reply = tool(api, "dags", clique(25), limit=2)
    assert (reply["count"], len(reply["dags"])) == (str(math.factorial(25)), 2)
    assert len(tool(api, "dags", clique(5))["dags"]) == 100
    assert tool(api, "dags", clique(3), count=False, limit=0) == {"dags": []}


def test_samples_follow_their_seed(api):
    def draw(seed):
        return tool(api, "dags", graph(undirected="AB BC"), samples=150, seed=seed)["samples"]

    samples = draw(1)
    assert samples == draw(1) != draw(2)
    counts = Counter(str(dag) for dag in samples)
    assert len(counts) == 3 and min(counts.values()) > 30


def test_separation_and_blanket(api):
    dag = graph("AC BC CD DE")
    assert tool(api, "separation", dag, between=[["A"], ["B"]]) == {"separated": True}
    assert tool(api, "separation", dag, between=[["A"], ["B"]], given=["E"]) == {
        "separated": False,
        "trail": ["A", "C", "B"],
    }
    assert tool(api, "blanket", graph("AC BC CD", "AE"), node="A") == {
        "blanket": ["B", "C", "E"],
        "parents": [],
        "children": ["C"],
        "neighbours": ["E"],
        "spouses": ["B"],
    }


def test_compare(api):
    assert tool(api, "compare", graph("BA BC AE"), truth=graph("AB BC CD")) == {
        "ce": 1,
        "me": 1,
        "wo": 1,
        "wc": 1,
        "ge": 3,
        "shd": 2,
        "edges": {
            "ce": edges("BC"),
            "me": edges("CD"),
            "wo": edges("BA"),
            "wc": edges("AE"),
            "shd": edges("AE CD"),
        },
    }


def test_scores_are_bnlearns(api):
    rows = "".join(f"{m},{c}\n" for m, c in zip("010111011011", "101000100001", strict=True))
    dataset = api.post("/v1/datasets", "M,C\n" + rows)["id"]
    for score, expected in {
        "bic": -16.6290318627,
        "bdeu": -17.3478608855,
        "k2": -16.0419055126,
    }.items():
        reply = tool(api, "score", "[M][C|M]", dataset=dataset, score=score)
        assert reply["score"] == pytest.approx(expected, abs=1e-9)
    empty = 4 * math.log(1 / 3) + 8 * math.log(2 / 3) - math.log(12) / 2
    assert tool(api, "score", {}, dataset=dataset)["score"] == pytest.approx(2 * empty, abs=1e-9)
    reply = tool(api, "score", graph(undirected="CM"), dataset=dataset, score="k2")
    assert reply["dag"] == graph("CM") and reply["warnings"]
    for words, fields in [
        ('no variable "Q"', {"graph": graph("MQ")}),
        ("ess:", {"ess": 2}),
        ("dataset:", {"dataset": "absent"}),
    ]:
        api.refused(
            422, words, "POST", "/v1/graphs/score", {"graph": {}, "dataset": dataset} | fields
        )


@pytest.mark.parametrize(
    "route, body, words",
    [
        ("pog", {"graph": graph("AB BC CA")}, '"A" -> "B" -> "C" -> "A"'),
        ("pog", {"graph": graph("AA")}, "self-loop"),
        ("pog", {"graph": graph("AB", "AB")}, "both directed and undirected"),
        ("pog", {"graph": {"edges": []}}, "edges"),
        ("pog", {"graph": {"model": "[A]", "nodes": ["B"]}}, "more than one way"),
        ("pog", {"graph": {"network": "absent"}}, "absent"),
        ("pog", {"graph": "[A][B|A"}, "byte 8"),
        ("pog", "from,toA,B", "--data-binary"),
        ("pog?format=png", {"graph": {}}, "png"),
        ("pog?format=model", {"graph": graph("AB")}, "only a DAG"),
        ("dags", {"graph": graph(undirected="AB BC CD AD")}, '"A", "B", "C", "D"'),
        ("compare", {"graph": {}, "truth": graph("AB BA")}, "truth: "),
        ("separation", {"graph": graph("AB"), "between": [["A"], ["A"]]}, '"A" is on both'),
        ("separation", {"graph": graph("AB"), "between": [["A"], ["Q"]]}, "between[1]"),
        ("convert", {"graph": {"nodes": list(map(str, range(20001)))}}, "20000"),
        ("convert?format=svg", {"graph": {"nodes": list(map(str, range(2001)))}}, "2000"),
    ],
)
def test_bad_input(api, route, body, words):
    api.refused(422, words, "POST", f"/v1/graphs/{route}", body)


def test_text_formats(api):
    dag = graph("AC BC", nodes="D")
    assert tool(api, "convert?format=model", dag) == "[A][B][D][C|A:B]"
    assert tool(api, "convert?format=csv", graph("AC", "BC", "D")) == "from,to\nA,C\nB,C\nC,B\nD,\n"
    for sent in ["[D] [C|B:A]\n[A][B]\n", '\ufeff"","To","From"\r\n"1","C","A"\r\n"2",C,B\r\n3,,D']:
        assert api.post("/v1/graphs/convert", sent) == dag


@pytest.mark.parametrize("form", ["model", "csv"])
def test_odd_names_survive(api, form):
    sent = tool(api, "convert", {"directed": list(itertools.pairwise(ODD_NAMES + ["a\nb"]))})
    text = tool(api, f"convert?format={form}", sent)
    assert tool(api, "convert", text) == tool(api, "convert", {form: text}) == sent
    assert sent["nodes"] == sorted(ODD_NAMES + ["a\nb"], key=str.encode)
    assert form == "model" or "\n=" not in text and ",=" not in text


def test_a_stored_networks_graph(api):
    dataset = api.post("/v1/datasets", "A,B,C\nx,x,x\ny,y,y\n")["id"]
    network = api.post("/v1/networks", {"dataset": dataset, "graph": "[A][C][B|A]"})["id"]
    assert tool(api, "convert", {"network": network}) == graph("AB", nodes="C")


@pytest.mark.parametrize(
    "accept, expected",
    [
        ("*/*", "application/json"),
        ("application/json, text/plain, */*", "application/json"),
        ("text/html, text/csv;q=0.9, */*;q=0.8", "text/csv"),
        ("text/csv;q=0", "application/json"),
        ("text/vnd.graphviz", "text/vnd.graphviz"),
    ],
)
def test_accept(api, accept, expected):
    reply = api.ok("POST", "/v1/graphs/pog", "[A][B|A]", {"Accept": accept})
    assert reply.headers.get_content_type() == expected


def test_a_picture_keeps_names_as_text(api):
    names = sorted(ODD_NAMES + ["bell\a", "\uffff"], key=str.encode)
    sent = {"nodes": names, "directed": [names[1::-1]], "undirected": [names[2:4]]}
    picture = ElementTree.fromstring(tool(api, "convert?format=svg", sent))
    parts = {part.get("id"): part for part in picture.iter(f"{SVG}g")}
    shown = [parts[f"node-{i}"].find(f"{SVG}text").text for i in range(len(names))]
    assert [text.replace("\xa0", " ") for text in shown] == [
        name.replace("\a", "␇").replace("\uffff", "&#xFFFF;") for name in names
    ]
    arrow, line = parts["edge-0-1"], parts["edge-2-3"]
    assert (arrow.get("class"), line.get("class")) == ("edge directed", "edge undirected")
    assert arrow.find(f"{SVG}polygon") is not None and line.find(f"{SVG}polygon") is None
    assert line.find(f"{SVG}path").get("stroke-dasharray")


def test_without_graphviz_and_with_one_that_hangs(start, tmp_path):
    api = start(env={"PATH": str(tmp_path)}).api
    api.refused(503, "Install graphviz", "POST", "/v1/graphs/convert?format=svg", "[A]")
    stand_in, record = tmp_path / "dot", tmp_path / "pid"
    stand_in.write_text(f"#!/bin/sh\necho $$ > {record}\nexec /bin/sleep 20\n")
    stand_in.chmod(0o755)
    job = api.post("/v1/graphs/convert?format=svg", "[A]", {"Prefer": "respond-async"})["id"]
    while not (record.exists() and record.read_text()):
        assert api.get(f"/v1/jobs/{job}")["status"] in ("queued", "running")
        time.sleep(0.01)
    api.delete(f"/v1/jobs/{job}")
    assert api.await_job(job)["status"] == "cancelled"
    assert not Path("/proc", record.read_text().strip()).exists()
