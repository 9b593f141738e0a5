"""Every operation, in each of its formats. `scale` is 1 for a usual size, or 10.

Each function grows one thing. A request's `needs` is 10, for linear work, unless it says otherwise.
"""

import json

import numpy as np

from bench.route_timer import CSV, JSON, NDJSON, TEXT, Timer
from harness.networks import Sample, random_network

SEED = 7301
ALGORITHMS = ["auto", "hc", "tabu", "chow_liu", "pc", "ges", "framework"]


def keyed(sample: Sample) -> Sample:
    rows = len(next(iter(sample.columns.values())))
    states = sample.states | {"id": [f"r{i}" for i in range(rows)]}
    return Sample(states, {"id": np.arange(rows)} | sample.columns)


def bodies(sample: Sample, start: int, stop: int) -> dict[str, bytes]:
    rows = [json.dumps(sample.row(i)) for i in range(start, stop)]
    return {
        CSV: sample.csv(start, stop),
        NDJSON: "\n".join(rows).encode(),
        JSON: f"[{','.join(rows)}]".encode(),
    }


def growing_bodies(timer: Timer, scale: int) -> None:
    sample = random_network(20, SEED).sample(1000 * scale, SEED)
    for number, (kind, body) in enumerate(bodies(sample, 0, 1000 * scale).items()):
        timer.time(f"POST /v1/datasets?id=body{number}", body, kind=kind)
        timer.time(f"POST /v1/datasets/body{number}/rows", body, kind=kind)
    timer.api.post("/v1/sessions?id=body", {"dataset": "body0"})
    timer.api.post("/v1/sessions/body/check")
    few = bodies(sample, 0, 50 * scale)  # too few for another check to be due
    for kind, body in few.items():
        timer.time("POST /v1/sessions/body/observations", body, kind=kind)


def growing_rows(timer: Timer, scale: int) -> None:
    rows, network = 20_000 * scale, random_network(20, SEED + 1)
    sample, cells = keyed(network.sample(rows + 4, SEED)), 20 * rows
    first, *others = network.states
    data, session, about = "/v1/datasets/rows", "/v1/sessions/rows", {"dataset": "rows"}
    timer.time("POST /v1/datasets?id=rows&key=id", sample.csv(0, rows), kind=CSV, note="with keys")
    timer.time(f"GET {data}", needs=1)
    timer.time(f"GET {data}/rows")
    timer.time(f"GET {data}/rows/r{rows // 2}", needs=1)
    timer.time(f"POST {data}/rows", sample.row(rows), note="of the first row")
    timer.time(f"POST {data}/rows", sample.row(rows + 2), note="of the next row", needs=1)
    for kind, body in bodies(sample, 5, 6).items():
        row = body.strip(b"[]")
        timer.time(f"PUT {data}/rows/r5", row, kind=kind, cells=cells)
    timer.time(f"DELETE {data}/rows/r7", cells=cells)
    timer.time(f"DELETE {data}/batches/2", cells=cells)
    timer.time(f"PATCH {data}", {"variables": [{"name": first, "role": "category"}]}, cells=cells)
    for algorithm in ALGORITHMS:
        request = about | {"algorithm": algorithm}
        timer.time("POST /v1/learn", request, note=f"by {algorithm}", cells=cells, pure=True)
    exact = about | {"algorithm": "exact", "variables": others[:12]}
    timer.time("POST /v1/learn", exact, note="by exact", cells=12 * rows)
    quick = about | {"algorithm": "hc"}
    timer.time("POST /v1/learn", quick | {"bootstrap": 10}, note="bootstrap", cells=10 * cells)
    timer.time_formats("POST /v1/learn", quick, cells=cells)
    known = about | {"graph": network.graph}
    timer.time("POST /v1/graphs/score", known, cells=cells, pure=True)
    timer.time("POST /v1/networks?id=rows", known, note="fitted", cells=cells)
    timer.time("POST /v1/networks/rows/log-likelihood", about, cells=cells, pure=True)
    timer.time("POST /v1/networks/rows/sample", {"rows": rows}, pure=True)
    timer.time("POST /v1/candidate-sets", about, note="from data", cells=cells)
    timer.time("POST /v1/sessions?id=rows", about, note="from data", cells=cells)
    timer.time(f"POST {session}/check", cells=cells)
    timer.time(f"POST {session}/observations", sample.row(rows + 1), note="of the first row")
    timer.time(f"POST {session}/observations", sample.row(rows + 3), note="of the next", needs=1)
    timer.time(f"GET {session}/history", cells=cells)
    timer.time(f"POST {session}/query", {"targets": [first]}, cells=cells)
    timer.time(f"POST {session}/renew", cells=cells)
    timer.time(f"GET {session}/renewals", needs=1)
    timer.time(f"DELETE {session}", needs=1)
    timer.api.delete("/v1/networks/rows")
    timer.time(f"DELETE {data}", cells=cells)


def growing_graphs(timer: Timer, scale: int) -> None:
    network = random_network(100 * scale, SEED + 2)
    dag, (one, two, *rest) = {"graph": network.graph}, network.states
    written = timer.time_formats("POST /v1/graphs/convert", dag)
    pog = timer.time_formats("POST /v1/graphs/pog", dag, dag | {"required": network.edges})[
        "json"
    ].body
    pog = {"graph": pog["pog"]}
    timer.time_formats("POST /v1/graphs/close", pog, dag)
    timer.time_formats("POST /v1/graphs/dag", pog)
    timer.time("POST /v1/graphs/dags", pog | {"limit": 10, "samples": 10}, pure=True)
    for tool in ("convert", "pog", "close", "dag", "dags"):
        timer.time(f"POST /v1/graphs/{tool}", written["model"].data, kind=TEXT, pure=True)
    timer.time("POST /v1/graphs/convert", written["csv"].data, kind=TEXT, note="edges", pure=True)
    apart = {"between": [[one], [two]], "given": rest[::10]}
    timer.time("POST /v1/graphs/separation", dag | apart, pure=True)
    timer.time("POST /v1/graphs/blanket", dag | {"node": one}, pure=True)
    timer.time("POST /v1/graphs/compare", pog | {"truth": network.graph}, pure=True)
    timer.time(
        "POST /v1/candidate-sets?id=graphs", {"pog": pog["graph"], "sample": 10}, note="from a pog"
    )
    timer.time_formats("GET /v1/candidate-sets/graphs/candidates/0")


def growing_networks(timer: Timer, scale: int) -> None:
    """Sparse, since "most probable" needs a junction tree of the whole network."""
    network = random_network(100 * scale, SEED + 3, edges_per_node=0.6)
    path, (target, *rest) = "/v1/networks/bif", network.states
    timer.time("POST /v1/networks?id=bif&format=bif", network.bif(), kind=TEXT)
    written = timer.time_formats(f"GET {path}")
    timer.time("POST /v1/networks?format=net", written["net"].data, kind=TEXT)
    timer.time("POST /v1/networks?format=json", written["json"].data)
    given = {"given": {name: "s0" for name in rest[-5:]}}
    queries = {
        "of one": given | {"targets": [target]},
        "of all": given,
        "most probable": given | {"most_probable": True},
        "by sampling": given | {"method": "likelihood_weighting", "samples": 10_000},
        "of cases": {"targets": [target], "cases": [given] * 100},
    }
    for note, query in queries.items():
        timer.time(f"POST {path}/query", query, note=note, pure=True)
    timer.time(f"POST {path}/sample", {"rows": 1000}, note="of many nodes", pure=True)
    timer.time(f"DELETE {path}")


def growing_candidates(timer: Timer, scale: int) -> None:
    network, count = random_network(20, SEED + 4), 100 * scale
    timer.api.post("/v1/datasets?id=many", network.sample(2000, SEED).csv())
    request = {"dataset": "many", "count": count}
    timer.time("POST /v1/candidate-sets?id=many", request, note="of many")
    listed = timer.time("GET /v1/candidate-sets/many").body["candidates"]
    timer.time("POST /v1/candidate-sets?id=copy", {"candidates": listed}, note="from a list")
    timer.time("DELETE /v1/candidate-sets/copy")
    timer.time("POST /v1/policies?id=many", {"candidate_set": "many"})
    timer.time("GET /v1/policies/many")
    timer.time("DELETE /v1/policies/many")
    session = "/v1/sessions/many"
    request = {"dataset": "many", "candidate_set": "many"}
    timer.time("POST /v1/sessions?id=many", request, note="on a set")
    timer.api.post(f"{session}/check")
    for view in ("", "/settings", "/candidates", "/questions"):
        timer.time(f"GET {session}{view}")
    timer.time(f"GET {session}/history", note="of many")
    timer.time_first_event(f"{session}/events")
    target = {"targets": [next(iter(network.states))]}
    timer.time(f"POST {session}/query", target, note="of many")


def growing_reports(timer: Timer, scale: int) -> None:
    names = [f"N{i}" for i in range(12)]
    chain = {"undirected": list(zip(names, names[1:], strict=False))}
    timer.api.post("/v1/candidate-sets?id=chain", {"pog": chain})
    timer.api.post("/v1/sessions?id=log", {"candidate_set": "chain"})
    reports = [
        {"between": chain["undirected"][i % 11], "finding": "forward", "source": f"s{i}"}
        for i in range(500 * scale + 1)
    ]
    log = "/v1/sessions/log/evidence"
    timer.time(f"POST {log}", reports[1:])
    timer.time(f"POST {log}", reports[0], note="of one report", needs=1)
    timer.time(f"GET {log}", needs=1)
    timer.time(f"GET {log}/3", needs=1)
    timer.time("GET /v1/sessions/log/history", note="of reports")
    timer.time(f"DELETE {log}/3")


def growing_lists(timer: Timer, scale: int) -> None:
    """A page of 20 should cost the same however many there are."""
    api, pair = timer.api, {"pog": {"undirected": [["A", "B"]]}}
    quick = {"Prefer": "respond-async"}
    for i in range(20 * scale):
        api.post(f"/v1/datasets?id=d{i}", "A,B\nx,y\ny,x\n")
        api.post("/v1/datasets/d0/rows", {"A": "x", "B": "x"})
        api.post(f"/v1/candidate-sets?id=c{i}", pair)
        api.post("/v1/policies", {"candidate_set": f"c{i}"})
        api.post("/v1/sessions", {"candidate_set": f"c{i}"})
        api.post("/v1/networks", {"dataset": f"d{i}", "graph": "[A][B|A]"})
        job = api.await_job(api.post("/v1/graphs/pog", {"graph": "[A][B|A]"}, quick)["id"])["id"]
    for kind in ("datasets", "candidate-sets", "policies", "sessions", "networks", "jobs"):
        timer.time(f"GET /v1/{kind}?limit=20", needs=1)
    timer.time("GET /v1/datasets/d0/batches?limit=20", needs=1)
    files = ["openapi.yaml", "schema/sessions.json", "web/app/main.js", "examples/clinic.csv"]
    for path in ["", "healthz", "readyz", "metrics", *files, f"v1/jobs/{job}/result"]:
        timer.time(f"GET /{path}", needs=1)
    timer.time(f"GET /v1/jobs/{job}", needs=1)
    timer.time(f"DELETE /v1/jobs/{job}", needs=1)


CASES = [
    growing_bodies,
    growing_rows,
    growing_graphs,
    growing_networks,
    growing_candidates,
    growing_reports,
    growing_lists,
]
