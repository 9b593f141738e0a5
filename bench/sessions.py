"""Sessions through HTTP: their accuracy, their speed beside bnlearn, and the way to a true DAG."""

import graphlib
import importlib
import itertools
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from bench.figures import draw_updates
from harness.client import Client
from harness.daemon import Daemon
from harness.networks import Network, Sample, load_network
from harness.peers import run_peer
from harness.report import Target, arguments, duration, print_targets

Dag = frozenset[tuple[str, str]]
FIRST_SEED = 7000


def dag_of(edges: list[list[str]]) -> Dag:
    return frozenset((u, v) for u, v in edges)


def parents(dag: Dag, node: str) -> set[str]:
    return {u for u, v in dag if v == node}


def is_acyclic(dag: Dag) -> bool:
    try:
        graphlib.TopologicalSorter({v: parents(dag, v) for _, v in dag}).prepare()
    except graphlib.CycleError:
        return False
    return True


def pattern(dag: Dag) -> tuple[frozenset, frozenset]:
    """The skeleton and the colliders, which equivalent DAGs share."""
    skeleton = frozenset(frozenset(edge) for edge in dag)
    colliders = frozenset(
        (a, v, b)
        for v in {v for _, v in dag}
        for a, b in itertools.combinations(sorted(parents(dag, v)), 2)
        if frozenset((a, b)) not in skeleton
    )
    return skeleton, colliders


def changed(dag: Dag, names: list[str], random: np.random.Generator) -> Dag:
    """With one edge added, removed or reversed."""
    move = random.integers(3) if dag else 0
    if move == 0:
        u, v = random.choice(names, 2, replace=False).tolist()
        return dag | {(u, v)}
    u, v = sorted(dag)[random.integers(len(dag))]
    return dag - {(u, v)} | ({(v, u)} if move == 1 else set())


def near_dags(network: Network, count: int, seed: int, twins: int = 0) -> list[Dag]:
    """The truth, up to `twins` of its class, and rivals of other classes one or two changes off."""
    random = np.random.default_rng(seed)
    truth, names = dag_of(network.edges), sorted(network.states)
    covered = [(u, v) for u, v in sorted(truth) if parents(truth, v) == parents(truth, u) | {u}]
    dags = [truth, *(truth - {(u, v)} | {(v, u)} for u, v in covered[:twins])]
    seen = {pattern(truth)}
    while len(dags) < count:
        rival = changed(truth, names, random)
        rival = changed(rival, names, random) if random.integers(2) else rival
        if is_acyclic(rival) and pattern(rival) not in seen:
            seen.add(pattern(rival))
            dags.append(rival)
    return dags


def store_set(api: Client, dags: list[Dag], nodes: list[str]) -> str:
    candidates = [{"nodes": nodes, "directed": sorted(dag)} for dag in dags]
    return str(api.post("/v1/candidate-sets", {"candidates": candidates})["id"])


def upload(api: Client, table: bytes) -> str:
    return str(api.post("/v1/datasets?case=keep", table)["id"])


def start(api: Client, sample: Sample, dags: list[Dag], **fields: Any) -> Any:
    fields["dataset"] = upload(api, sample.csv())
    fields["candidate_set"] = store_set(api, dags, list(sample.columns))
    return api.post("/v1/sessions", fields)


def discard(api: Client, state: Any) -> None:
    api.delete(f"/v1/sessions/{state['id']}")
    api.delete(f"/v1/datasets/{state['dataset']}")


def softmax(logs: np.ndarray) -> np.ndarray:
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


def against_reference(api: Client, folder: Path | None, reference: Path) -> Iterator[Target]:
    sys.path.insert(0, str(reference))
    bn, questions, ranked = map(importlib.import_module, ("bn", "questions", "ranked"))
    errors: dict[str, list[float]] = {"posterior": [], "small policies": [], "paper's walk": []}
    cases = itertools.product(("student", "asia", "child", "alarm"), (30, 300, 3000))
    for seed, (name, rows) in enumerate(cases, FIRST_SEED):
        network = load_network(folder, name)
        sample, dags = network.sample(rows, seed), near_dags(network, 5, seed, twins=2)
        data = bn.Data(list(sample.columns), sample.states, sample.columns).observed()
        graphs = [set(dag) for dag in dags]
        first, *others = questions.disputed(graphs)
        for kind, order in (("bdeu", "best"), ("bic", "best"), ("bdeu", "ranked")):
            state = start(api, sample, dags, likelihood=kind, order=order)
            report = {"between": first, "finding": "forward", "reliability": 0.8}
            state = api.post(f"/v1/sessions/{state['id']}/evidence", report)
            logs = np.array([bn.score(data, graph, kind) for graph in graphs])
            belief = softmax(logs + np.log(questions.likelihoods(graphs, first, 0.8)[1]))
            errors["posterior"].append(np.abs(belief - state["posterior"]).max())
            others.sort(key=lambda pair: -bn.mutual_information(data, *pair))
            tables = [questions.likelihoods(graphs, pair, 0.9) for pair in others]
            cost, _ = questions.expected_cost(belief, tables, 0.01, 1 - np.eye(len(dags)), order)
            errors["small policies"].append(abs(cost - state["next"]["expected_cost"]))
        state = start(api, sample, dags, likelihood="mutual_information")
        belief, _ = ranked.run(data, graphs, 0.01)
        errors["paper's walk"].append(np.abs(belief - state["posterior"]).max())
    for what, found in errors.items():
        worst = max(found)
        yield f"{what}, {len(found)} cases", "within 1e-9", f"{worst:.1e}", worst <= 1e-9


def scores_of(api: Client, state: Any) -> np.ndarray:
    items = api.get(f"/v1/sessions/{state['id']}/candidates?limit=1000")["items"]
    return np.array([item["score"] for item in sorted(items, key=lambda i: i["candidate"])])


def new_session(api: Client, alarm: Network, repeats: int) -> Iterator[Target]:
    """Each repeat has a new dataset and a new set, so no count and no policy is cached."""
    table, ours, theirs, worst = alarm.sample(100_000, FIRST_SEED).csv(), [], [], 0.0
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        Path(file.name).write_bytes(table)
        for repeat in range(repeats):
            dags = near_dags(alarm, 64, FIRST_SEED + repeat)
            fields = {"candidate_set": store_set(api, dags, list(alarm.states))}
            reply = api.ok("POST", "/v1/sessions", fields | {"dataset": upload(api, table)})
            ours.append(reply.seconds)
            api.post(f"/v1/sessions/{reply.body['id']}/check")
            peer = run_peer(
                "sessions.R", {"csv": file.name, "candidates": [sorted(dag) for dag in dags]}
            )
            theirs.append(peer["seconds"])
            worst = max(worst, np.abs(scores_of(api, reply.body) / peer["bdeu"] - 1).max())
            discard(api, reply.body)
    ratio = median(theirs) / median(ours)
    times = f"{ratio:.0f}x: {duration(median(ours))} against {duration(median(theirs))}"
    yield "new session, 64 candidates, 100,000 rows of Alarm", "100x bnlearn", times, ratio >= 100
    yield "their scores", "bnlearn's", f"within {worst:.0e} of their size", worst < 1e-12


def upload_rows(api: Client, sample: Sample, rows: int, block: int) -> str:
    """Past the sample's own `block` rows, they repeat."""
    table = sample.csv(0, min(rows, block))
    dataset = upload(api, table)
    for _ in range(1, rows // block):
        api.post(f"/v1/datasets/{dataset}/rows", table)
    return dataset


def time_observations(api: Client, alarm: Network, stored: list[int], blank: float) -> np.ndarray:
    """A column for each number of stored rows. They take turns, so that noise falls on all."""
    block, count = stored[-2], min(300, stored[0])
    sample = alarm.sample(block, FIRST_SEED).blanked(blank, FIRST_SEED)
    fresh = alarm.sample(count, FIRST_SEED + 1).blanked(blank, FIRST_SEED + 1)
    dags = store_set(api, near_dags(alarm, 16, FIRST_SEED, twins=4), list(alarm.states))
    datasets = [upload_rows(api, sample, rows, block) for rows in stored]
    states = [api.post("/v1/sessions", {"dataset": d, "candidate_set": dags}) for d in datasets]
    paths = [f"/v1/sessions/{state['id']}" for state in states]
    for path in paths:
        api.post(f"{path}/check")
    rounds = [
        [api.ok("POST", f"{path}/observations", fresh.row(row)).seconds for path in paths]
        for row in range(count)
    ]
    for state in states:
        discard(api, state)
    return np.array(rounds)


def observations(api: Client, alarm: Network, options: Any) -> Iterator[Target]:
    stored = [50, 100, 200] if options.quick else [10_000, 30_000, 100_000, 1_000_000]
    shares = {"complete rows": 0, "a tenth of the cells blank": 0.1}
    times = {kind: time_observations(api, alarm, stored, share) for kind, share in shares.items()}
    for kind, seconds in times.items():
        few, *_, many = np.median(seconds, axis=0)
        what = f"one observation at {stored[-1]:,} rows, {kind}"
        result = f"{many / few:.2f}x: {duration(many)} against {duration(few)}"
        yield what, f"at most 1.5x its time at {stored[0]:,}", result, many <= 1.5 * few
    if options.figures:
        draw_updates(stored, times, options.figures)


def cache_hits(daemon: Daemon, alarm: Network) -> Target:
    api, sample = daemon.api, alarm.sample(1001, FIRST_SEED)
    first = start(api, sample, near_dags(alarm, 16, FIRST_SEED + 100, twins=4))
    path = f"/v1/sessions/{first['id']}"
    report = {"between": first["edges"][0]["between"], "finding": "present"}
    later = [api.post(f"{path}/observations", sample.row(0)), api.post(f"{path}/evidence", report)]
    daemon.restart()
    later.append(api.get(path))
    hits = sum(state["policy"] == first["policy"] | {"cached": True} for state in later)
    met = hits == 3 and not first["policy"]["cached"]
    return "the policy after a row, an answer and a restart", "cache hits", f"{hits} of 3", met


def blanks(api: Client, child: Network, trials: int) -> Target:
    right = 0
    for seed in range(FIRST_SEED, FIRST_SEED + trials):
        dags = near_dags(child, 16, seed)
        order = np.random.default_rng(seed).permutation(16)
        state = start(api, child.sample(3650, seed).blanked(0.1, seed), [dags[i] for i in order])
        right += order[state["decision"]["candidate"]] == 0
        discard(api, state)
    what = "true class of 16 on 3,650 rows of Child, a tenth of the cells blank"
    return what, "4 trials in 5", f"{right} of {trials}", right >= 0.8 * trials


def coronary(api: Client) -> Target:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        run_peer("sessions.R", {"export": file.name, "candidates": []})
        dataset = upload(api, Path(file.name).read_bytes())
        made = api.post("/v1/candidate-sets", {"dataset": dataset, "count": 20})
        edges = [candidate["directed"] for candidate in made["candidates"]]
        peer = run_peer("sessions.R", {"export": file.name, "candidates": edges})
    fields, worst = {"dataset": dataset, "candidate_set": made["id"]}, 0.0
    for kind in ("bdeu", "bic"):
        state = api.post("/v1/sessions", fields | {"likelihood": kind})
        worst = max(worst, np.abs(scores_of(api, state) - peer[kind]).max())
        worst = max(worst, np.abs(softmax(np.array(peer[kind])) - state["posterior"]).max())
    what = f"BDeu, BIC and posteriors of {len(edges)} candidates on `coronary`"
    return what, "bnlearn's", f"within {worst:.0e}", worst < 1e-9


def answer_truly(api: Client, state: Any, truth: Dag) -> Any:
    """The last state. It ends early if the truth is outside the set and an answer is refused."""
    path = f"/v1/sessions/{state['id']}"
    while state["next"]["action"] == "ask":
        u, v = state["next"]["between"]
        finding = "forward" if (u, v) in truth else "backward" if (v, u) in truth else "absent"
        reply = api.send("POST", f"{path}/evidence", {"between": [u, v], "finding": finding})
        if reply.status != 200:
            break
        state = api.post(f"{path}/check")
    return state


def true_dag(api: Client, folder: Path | None, name: str, seeds: int) -> Target:
    network = load_network(folder, name)
    truth, right, asked = dag_of(network.edges), 0, 0
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        dataset = upload(api, network.sample(20_000, seed).csv())
        state = api.post("/v1/sessions", {"dataset": dataset, "count": 1000, "reliability": 1})
        state = answer_truly(api, state, truth)
        right += dag_of(state["pog"]["directed"]) == truth and not state["pog"]["undirected"]
        asked += state["reports"]
        discard(api, state)
    result = f"{right} of {seeds}, with {asked / seeds:.1f} questions each"
    return f"from 20,000 rows of {name} to the true DAG", "16 of 20", result, right >= 0.8 * seeds


def measure(daemon: Daemon, options: Any) -> Iterator[Target]:
    api, folder, parts = daemon.api, options.networks, options.only
    alarm = load_network(folder, "alarm")
    seeds = 1 if options.quick else 100 if options.full else 20
    if "reference" in parts and options.reference:
        yield from against_reference(api, folder, options.reference)
    if "new" in parts and not options.quick:
        yield from new_session(api, alarm, 9 if options.full else 3)
    if "observation" in parts:
        yield from observations(api, alarm, options)
    if "cache" in parts:
        yield cache_hits(daemon, alarm)
    if "blanks" in parts:
        yield blanks(api, load_network(folder, "child"), 2 * seeds)
    if "coronary" in parts and not options.quick:
        yield coronary(api)
    if "truth" in parts:
        for name in ("child", "sachs", "asia"):
            yield true_dag(api, folder, name, seeds)


def main() -> None:
    parts = ["reference", "new", "observation", "cache", "blanks", "coronary", "truth"]
    parser = arguments(__doc__, "bench-updates.svg")
    parser.add_argument("--reference", type=Path, help="a folder with the reference mathematics")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="the parts to run")
    parser.add_argument("--full", action="store_true", help="more repeats and seeds")
    options = parser.parse_args()
    with Daemon() as daemon:
        print_targets(measure(daemon, options))


if __name__ == "__main__":
    main()
