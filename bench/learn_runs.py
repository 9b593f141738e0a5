"""Runs of pogd and of its peers on one sample, each with its time, its errors and its score."""

import os
import statistics
import sys
import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.client import Client
from harness.networks import Network, load_network, random_network
from harness.peers import run_peer
from harness.report import duration

CORES = len(os.sched_getaffinity(0))
RESAMPLES = 50
REQUESTS: dict[str, dict[str, Any]] = {
    **{name: {"algorithm": name} for name in ("auto", "pc", "framework", "ges", "hc", "tabu")},
    "auto bic": {"score": "bic"},
    "bootstrap": {"algorithm": "hc", "bootstrap": RESAMPLES},
}
PEER_SCRIPTS = {"bnlearn": "learn.R", "pyAgrum": "learn.py"}

Arcs = set[tuple[str, str]]  # an undirected edge comes both ways


@dataclass(frozen=True)
class Case:
    network: str  # a known one's name, or "random" and a number of nodes
    rows: int

    def __str__(self) -> str:
        return f"{self.network}, {self.rows:,}"

    def load(self, folder: Path | None, seed: int) -> Network:
        nodes = self.network.removeprefix("random")
        return random_network(int(nodes), seed) if nodes.isdigit() else load_network(folder, nodes)


@dataclass
class Run:
    seconds: float  # a lower bound, where there is no result
    pog: Arcs | None = None
    shd: int = 0
    bic: float | None = None

    @property
    def finished(self) -> bool:
        return self.pog is not None

    def __str__(self) -> str:
        time = duration(self.seconds)
        return f"{time}, {self.shd}" if self.finished else f"over {time}"


def arcs_of(graph: dict[str, list]) -> Arcs:
    both_ways = [*graph["undirected"], *(edge[::-1] for edge in graph["undirected"])]
    return {(u, v) for u, v in [*graph["directed"], *both_ways]}


class Bench:
    """One table, the network that it came from, and a daemon."""

    def __init__(self, api: Client, network: Network, csv: bytes) -> None:
        self.api, self.csv = api, csv
        self.truth = self.class_of(network.edges)

    def class_of(self, edges: list[list[str]]) -> Arcs:
        return arcs_of(self.api.post("/v1/graphs/pog", {"graph": {"directed": edges}})["pog"])

    def judged(self, seconds: float, pog: Arcs, bic: float | None) -> Run:
        return Run(seconds, pog, len({frozenset(arc) for arc in pog ^ self.truth}), bic)

    def first_use(self, name: str) -> tuple[float, Any]:
        dataset = self.api.post("/v1/datasets?case=keep", self.csv)["id"]
        reply = self.api.ok("POST", "/v1/learn", {"dataset": dataset, **REQUESTS[name]})
        self.api.delete(f"/v1/datasets/{dataset}")
        return reply.seconds, reply.body

    def run_pogd(self, name: str) -> Run:
        """As for the peers, a run of under a second is timed by the median of three."""
        seconds, body = self.first_use(name)
        if seconds < 1:
            seconds = statistics.median([seconds, *(self.first_use(name)[0] for _ in range(2))])
        pog = arcs_of(body["pog"])
        if "consensus" in body:
            pog = self.class_of(body["consensus"]["directed"])
        return self.judged(seconds, pog, body["score"] if body["score_name"] == "bic" else None)

    def judge_peer(self, learner: str, result: dict[str, Any], dataset: str) -> Run:
        if "arcs" not in result:
            return Run(result["seconds"])
        if learner in ("pc", "bootstrap"):  # a pog, and perhaps one without any DAG
            return self.judged(result["seconds"], {(u, v) for u, v in result["arcs"]}, None)
        request = {"dataset": dataset, "graph": {"directed": result["arcs"]}, "score": "bic"}
        bic = self.api.post("/v1/graphs/score", request)["score"]
        return self.judged(result["seconds"], self.class_of(result["arcs"]), bic)

    def run_peer(self, peer: str, caps: dict[str, float]) -> dict[str, Run]:
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            file.write(self.csv)
            file.flush()
            request = {"csv": file.name, "caps": caps, "cores": CORES, "resamples": RESAMPLES}
            results = run_peer(PEER_SCRIPTS[peer], request)
        dataset = self.api.post("/v1/datasets?case=keep", self.csv)["id"]
        runs = {f"{peer} {name}": self.judge_peer(name, results[name], dataset) for name in caps}
        self.api.delete(f"/v1/datasets/{dataset}")
        return runs

    def run_all(self, names: Collection[str], cap: float) -> dict[str, Run]:
        """A peer's run is named as in "bnlearn hc". The targets are set by bnlearn, which gets the
        cap, and twice that for tabu, by which `auto` is judged. pyAgrum gets as long as bnlearn's
        same learner took, which tells the faster of the two, from a fifth of the cap to all of it.
        """
        runs = {name: self.run_pogd(name) for name in names if name in REQUESTS}
        for peer in PEER_SCRIPTS:
            caps = {name.split()[1]: cap for name in sorted(names) if name.startswith(peer)}
            for learner in caps if peer == "pyAgrum" else ():
                rival = runs.get(f"bnlearn {learner}", Run(0))
                caps[learner] = min(cap, max(cap / 5, rival.seconds))
            if peer == "bnlearn" and "tabu" in caps:
                caps["tabu"] = 2 * cap
            if caps:
                runs |= self.run_peer(peer, caps)
        print(*(f"{name}: {run}" for name, run in runs.items()), sep="; ", file=sys.stderr)
        return runs
