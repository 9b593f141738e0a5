"""Reruns the experiments of Ekanayake and Zois through the API, and writes docs/paper.md."""

import os
import platform
import re
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from statistics import mean, stdev
from string import Template
from typing import Any

import numpy as np

from bench.paper_figures import draw_by_cost, draw_by_datasets, draw_graphs
from harness.client import Client, Reply
from harness.daemon import ROOT, Daemon
from harness.networks import Network, Sample, load_network
from harness.report import arguments

DATASETS, MOST_DATASETS, ROWS = 500, 2000, 1000
COSTS = (0.2, 0.3, 0.4, 0.5, 0.8, 1, 2, 4)
METRICS = ("ce", "me", "wo", "wc", "ge")
WALK, BDEU, ASKED = "The paper's likelihood", "BDeu", "BDeu and answers"
LEARNERS = {"Hill climbing": "hc", "Chow-Liu": "chow_liu"}

# Letters are the variables' initials, XY is X→Y, and the first candidate is the truth.
CANDIDATES = {
    "student": "DG IG IS GL, GD GI IS GL, IG IS, DG IG GL, DG IG IS GL SL, DG DI IS GL",
    "sprinkler": "CS CR SW RW, SC CR SW RW, CR RW, CS CR RW, CS CR SW RW CW, CS CR SR RW",
}
PRICES = {"student": 0.5, "sprinkler": 0.3}

# Table I of the paper: the mean and deviation of each of METRICS, then of the learning time.
PUBLISHED = {
    ("student", WALK): "3.024 1.0007 0 0 .976 1.0007 0 0 .976 1.0007 .0015 .0034",
    (
        "student",
        "Hill climbing",
    ): "1.33 1.3932 0 0 2.67 1.3932 1.142 .9008 3.812 2.2678 .1331 .0212",
    ("student", "Chow-Liu"): "2.24 .7665 0 0 1.76 .7665 0 0 1.76 .7665 .0406 .0123",
    ("sprinkler", WALK): "3.492 .5004 0 0 .508 .5004 0 0 .508 .5004 .0028 .0043",
    (
        "sprinkler",
        "Hill climbing",
    ): "2.424 1.1845 0 0 1.576 1.1845 .41 .6409 1.986 1.704 .0768 .0126",
    ("sprinkler", "Chow-Liu"): "1.836 .8139 1 0 1.164 .8139 0 0 2.164 .8139 .0341 .0057",
}
PUBLISHED_PREPROCESSING = {"student": (2.159, 0.1836), "sprinkler": (2.1574, 0.1599)}


@dataclass
class Outcome:
    edges: list[list[str]]
    errors: Any  # the reply of /v1/graphs/compare
    seconds: float
    questions: int = 0


@cache
def compare(api: Client, edges: tuple[Any, ...], truth: tuple[Any, ...]) -> Any:
    nodes = sorted({node for edge in truth for node in edge})
    graphs = {"graph": edges, "truth": truth}
    return api.post(
        "/v1/graphs/compare", {key: {"nodes": nodes, "directed": e} for key, e in graphs.items()}
    )


def stand_in(name: str) -> Network:
    """The paper's graph on two states a variable, with random tables."""
    edges, random = CANDIDATES[name].split(", ")[0].split(), np.random.default_rng(0)
    parents = {v: [e[0] for e in edges if e[1] == v] for v in sorted(set("".join(edges)))}
    tables = {v: random.dirichlet([0.5, 0.5], [2] * len(some)) for v, some in parents.items()}
    return Network({v: ["no", "yes"] for v in parents}, parents, tables)


class Experiment:
    """One network. A dataset's number is the seed of its rows and of every tie in it."""

    def __init__(self, api: Client, folder: Path | None, name: str, count: int) -> None:
        self.api, self.name = api, name
        self.network = load_network(folder, name) if folder else stand_in(name)
        full = {variable[0].upper(): variable for variable in self.network.states}
        graphs = [
            [[full[e[0]], full[e[1]]] for e in g.split()] for g in CANDIDATES[name].split(", ")
        ]
        assert sorted(graphs[0]) == self.network.edges, f"{name} is not the paper's network"
        candidates = {"candidates": [{"directed": graph} for graph in graphs]}
        self.set = api.post("/v1/candidate-sets", candidates)["id"]
        self.uploads: list[Reply] = []
        self.outcomes: dict[str, list[Outcome]] = {m: [] for m in (WALK, BDEU, ASKED, *LEARNERS)}
        for seed in range(count):
            self.run(seed)

    def judge(self, graph: Any, seconds: float, questions: int = 0) -> Outcome:
        edges, truth = (tuple(map(tuple, e)) for e in (graph["directed"], self.network.edges))
        return Outcome(graph["directed"], compare(self.api, edges, truth), seconds, questions)

    def open_session(self, seed: int, **settings: Any) -> Reply:
        fields = {"dataset": self.uploads[seed].body["id"], "candidate_set": self.set, "seed": seed}
        return self.api.ok("POST", "/v1/sessions", fields | settings)

    def walk(self, seed: int, cost: float) -> Outcome:
        reply = self.open_session(seed, likelihood="mutual_information", evaluation_cost=cost)
        return self.judge(reply.body["decision"]["graph"], reply.seconds)

    def answer(self, reply: Reply) -> Outcome:
        seconds, questions, truth = reply.seconds, 0, self.network.edges
        while (state := reply.body)["next"]["action"] == "ask":
            pair = state["next"]["between"]
            finding = (
                "forward" if pair in truth else "backward" if pair[::-1] in truth else "absent"
            )
            report = {"between": pair, "finding": finding}
            reply = self.api.ok("POST", f"/v1/sessions/{state['id']}/evidence", report)
            seconds, questions = seconds + reply.seconds, questions + 1
        return self.judge(state["decision"]["graph"], seconds, questions)

    def learn(self, sample: Sample, seed: int) -> None:
        """The learners break ties by name, so each dataset's names get a random order."""
        order = Random(seed).sample(sorted(sample.states), len(sample.states))
        header, _, rows = sample.csv().decode().partition("\n")
        aliases = ",".join(f"V{order.index(name)}" for name in header.split(","))
        dataset = self.api.post("/v1/datasets", f"{aliases}\n{rows}")["id"]
        for method, algorithm in LEARNERS.items():
            reply = self.api.ok("POST", "/v1/learn", {"dataset": dataset, "algorithm": algorithm})
            edges = [[order[int(v[1:])] for v in edge] for edge in reply.body["dag"]["directed"]]
            self.outcomes[method].append(self.judge({"directed": sorted(edges)}, reply.seconds))

    def run(self, seed: int) -> None:
        sample = self.network.sample(ROWS, seed)
        self.uploads.append(self.api.ok("POST", "/v1/datasets", sample.csv()))
        self.outcomes[WALK].append(self.walk(seed, PRICES[self.name]))
        self.learn(sample, seed)
        if seed < DATASETS:
            reply = self.open_session(seed)
            self.outcomes[BDEU].append(self.judge(reply.body["decision"]["graph"], reply.seconds))
            self.outcomes[ASKED].append(self.answer(reply))


def spread(values: list[float], scale: float = 1) -> str:
    return f"{mean(values) * scale:.2f} ± {stdev(values) * scale:.2f}"


def table_rows(experiment: Experiment) -> list[list[str]]:
    rows = []
    for method, every in experiment.outcomes.items():
        outcomes = every[:DATASETS]
        errors = [outcome.errors["ge"] for outcome in outcomes]
        metrics = [spread([o.errors[metric] for o in outcomes]) for metric in METRICS]
        best = f"{min(errors)} ({errors.count(min(errors)) / len(errors):.0%})"
        rows.append([method, "here", *metrics, best, spread([o.seconds for o in outcomes], 1e3)])
        if published := PUBLISHED.get((experiment.name, method)):
            numbers = [float(word) for word in published.split()]
            numbers[-2:] = [1e3 * seconds for seconds in numbers[-2:]]
            cells = [f"{numbers[i]:.2f} ± {numbers[i + 1]:.2f}" for i in range(0, len(numbers), 2)]
            rows.append(["", "paper", *cells[:-1], "0" if method == WALK else "", cells[-1]])
    return rows


def describe(experiment: Experiment) -> dict[str, str]:
    """The page's blanks for one network."""
    name = experiment.name
    middle, deviation = PUBLISHED_PREPROCESSING[name]
    blanks = {
        "table": "\n".join(f"| {' | '.join(row)} |" for row in table_rows(experiment)),
        "candidates": ", ".join(f"`{graph}`" for graph in CANDIDATES[name].split(", ")),
        "price": str(PRICES[name]),
        "upload": spread([reply.seconds for reply in experiment.uploads[:DATASETS]], 1e3),
        "preprocessing": f"{middle * 1e3:.0f} ± {deviation * 1e3:.0f}",
        "questions": f"{mean(o.questions for o in experiment.outcomes[ASKED]):.2f}",
    }
    return {f"{name}_{key}": text for key, text in blanks.items()}


def draw_figures(sprinkler: Experiment, folder: Path) -> None:
    outcomes = {method: sprinkler.outcomes[method] for method in (WALK, *LEARNERS)}
    correct = {method: [o.errors["ce"] for o in some] for method, some in outcomes.items()}
    draw_by_datasets(correct, folder / "paper-2.svg")
    seeds = range(len(sprinkler.uploads[:DATASETS]))
    walks = [[sprinkler.walk(seed, cost).errors for seed in seeds] for cost in COSTS]
    means = {key: [mean(e[key] for e in errors) for errors in walks] for key in ("ce", "ge")}
    draw_by_cost(COSTS, means, folder / "paper-3.svg")
    first = min(seeds, key=lambda seed: outcomes[WALK][seed].errors["ge"])
    graphs = {method: some[first].edges for method, some in outcomes.items()}
    draw_graphs(graphs, sprinkler.network.edges, folder / "paper-4.svg")


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else platform.machine()}"


def write_page(folder: Path | None, counts: tuple[int, int], docs: Path) -> None:
    with Daemon() as daemon:
        student = Experiment(daemon.api, folder, "student", counts[0])
        sprinkler = Experiment(daemon.api, folder, "sprinkler", counts[1])
        draw_figures(sprinkler, docs / "images")
    page = Template((ROOT / "bench/paper.md.in").read_text())
    text = page.substitute(describe(student) | describe(sprinkler), hardware=hardware())
    (docs / "paper.md").write_text(text)
    print(text)


def main() -> None:
    parser = arguments(__doc__)
    options = parser.parse_args()
    if options.quick:
        with tempfile.TemporaryDirectory() as elsewhere:
            write_page(options.networks, (4, 4), Path(elsewhere))
    elif options.networks:
        write_page(options.networks, (DATASETS, MOST_DATASETS), ROOT / "docs")
    else:
        parser.error("--networks must name a folder with student.bif and sprinkler.bif")


if __name__ == "__main__":
    main()
