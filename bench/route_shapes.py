"""Tables of unlike shapes on their way from upload to export, and services with much in them."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from bench.route_timer import CSV, Timer, Timing
from harness.networks import Network, Sample, random_network

SEED = 9157
BLOCK = 100_000  # rows that are sampled at once


def measured(columns: dict[str, np.ndarray], seed: int) -> Sample:
    """Each state as a number with noise, to four places, so that few values repeat."""
    random = np.random.default_rng([seed, 3])
    values = {name: random.normal(50 + 20 * cells, 10) for name, cells in columns.items()}
    spellings = {name: [f"{x:.4f}" for x in column.tolist()] for name, column in values.items()}
    return Sample(spellings, {name: np.arange(len(cells)) for name, cells in columns.items()})


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int = 20
    states: int = 3
    sparse: bool = False
    missing: float = 0
    weights: bool = False
    numbers: bool = False
    grows: str = "rows"

    def tenth(self) -> "Shape":
        if self.grows == "columns":
            return replace(self, columns=self.columns // 10)
        return replace(self, rows=self.rows // 10)

    def network(self) -> Network:
        network = random_network(self.columns, SEED, 1.4 if self.states < 10 else 0.8, self.states)
        if self.sparse:
            for table in network.tables.values():
                table[..., 0] += 30
        return network

    def sample(self, network: Network, rows: int, seed: int) -> Sample:
        sample = network.sample(rows, seed).blanked(self.missing, seed)
        columns = dict(sorted(sample.columns.items()))
        if self.numbers:
            return measured(columns, seed)
        if self.weights:
            columns["n"] = np.random.default_rng([seed, 2]).geometric(0.3, rows).clip(max=99)
        return Sample(sample.states | {"n": [str(n) for n in range(100)]}, columns)

    def csv(self, network: Network) -> bytes:
        blocks = [
            self.sample(network, min(BLOCK, self.rows - start), SEED + start).csv()
            for start in range(0, self.rows, BLOCK)
        ]
        return b"".join([blocks[0], *(block.partition(b"\n")[2] for block in blocks[1:])])


def shapes(full: bool) -> dict[str, Shape]:
    rows = 1_000_000 if full else 100_000
    return {
        "tall": Shape(5 * rows),
        "wide": Shape(2000, 2000 if full else 400, grows="columns"),
        "many states": Shape(rows // 2, states=60),
        "sparse": Shape(rows, 50, sparse=True),
        "missing cells": Shape(rows, missing=0.1),
        "weights": Shape(rows, weights=True),
        "numbers": Shape(rows, 10, numbers=True),
    }


# The steps of `time_shape` that users meet most, by their labels.
MAIN_STEPS = {
    "upload": "createDataset from text/csv",
    "hc": "learn by hc",
    "pc": "learn by pc",
    "auto": "learn by auto",
    "fit": "createNetwork",
    "export": "exportRows",
    "restart": "restart and read",
    "session": "createSession",
    "observation": "addObservations of the next",
}


def time_shape(timer: Timer, shape: Shape, network: Network, csv: bytes) -> None:
    cells, about = shape.rows * shape.columns, {"dataset": "t"}
    pairs = 100 if shape.grows == "columns" else 10  # a search looks at every pair of columns
    timer.time(f"POST /v1/datasets?id=t{'&weight=n' * shape.weights}", csv, kind=CSV)
    for algorithm in ("hc", "pc", "auto"):
        request = about | {"algorithm": algorithm}
        note = f"by {algorithm}"
        timer.time("POST /v1/learn", request, note=note, cells=cells, needs=pairs, may_refuse=True)
    timer.time("POST /v1/networks", about | {"graph": network.graph}, cells=cells, may_refuse=True)
    timer.time("GET /v1/datasets/t/rows")
    timer.time("PATCH /v1/datasets/t", {"variables": [{"name": "V0000"}]}, cells=cells)
    time_step(
        timer, "restart and read", lambda: restart_and_read(timer, "/v1/datasets/t"), cells=cells
    )
    # The first row after a load also makes room for many more, which is paid for once.
    row = shape.sample(network, 1, SEED).row(0)
    timer.time("POST /v1/datasets/t/rows", row, note="of the first row")
    timer.time("POST /v1/datasets/t/rows", row, note="of the next row", needs=pairs / 10)
    made = timer.time("POST /v1/sessions?id=s", about, cells=cells, needs=pairs, may_refuse=True)
    if made.status == 201:
        timer.time("POST /v1/sessions/s/check", cells=cells, needs=pairs, may_refuse=True)
        timer.time("POST /v1/sessions/s/observations", row, note="of the first row")
        timer.time("POST /v1/sessions/s/observations", row, note="of the next", needs=pairs / 10)


def time_step(
    timer: Timer, label: str, step: Callable[[], object], needs: float = 10, cells: int = 0
) -> None:
    """Across a restart, the CPU time is that of the new process."""
    daemon = timer.daemon
    process, cpu, wall = daemon.process, daemon.cpu_seconds(), time.perf_counter()
    step()
    cpu = daemon.cpu_seconds() - (cpu if daemon.process is process else 0)
    timer.timings[label] = Timing(cpu, time.perf_counter() - wall, 0, cells, needs)


def restart_and_read(timer: Timer, path: str) -> None:
    timer.daemon.restart()
    timer.api.get(path)


def post_many(timer: Timer, path: str, body: object, count: int, clients: int = 10) -> None:
    def post_share(_: int) -> None:
        client = timer.daemon.client()
        for _ in range(count // clients):
            client.post(path, body)
        client.connection.close()

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(post_share, range(clients)))


def time_crowds(timer: Timer, counts: list[int]) -> None:
    appends, sessions, followers = counts
    api, sample = timer.api, random_network(20, SEED).sample(5000, SEED)
    row, about = sample.row(0), {"dataset": "t", "candidate_set": "t"}

    def observe_and_read() -> None:
        api.post("/v1/datasets/t/rows", row)
        for name in names:
            api.get(f"/v1/sessions/{name}")

    api.post("/v1/datasets?id=log", sample.csv())
    time_step(timer, "appends", lambda: post_many(timer, "/v1/datasets/log/rows", row, appends))
    time_step(timer, "restart after appends", lambda: restart_and_read(timer, "/v1/datasets/log"))
    api.post("/v1/candidate-sets?id=ab", {"pog": {"undirected": [["A", "B"], ["B", "C"]]}})
    alone = {"candidate_set": "ab"}
    time_step(timer, "sessions", lambda: post_many(timer, "/v1/sessions", alone, sessions))
    time_step(
        timer, "restart after sessions", lambda: restart_and_read(timer, "/v1/sessions"), needs=1
    )
    api.post("/v1/datasets?id=t", sample.csv())
    api.post("/v1/candidate-sets?id=t", {"dataset": "t"})
    names = [f"s{i}" for i in range(followers)]
    time_step(
        timer,
        "sessions on one dataset",
        lambda: [api.post(f"/v1/sessions?id={name}", about) for name in names],
    )
    time_step(timer, "their checks", lambda: [api.post(f"/v1/sessions/{n}/check") for n in names])
    time_step(timer, "a row, and their states", observe_and_read)
