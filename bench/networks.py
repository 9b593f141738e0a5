"""Inference beside pyAgrum, fitting and sampling beside bnlearn, and exports in both."""

import json
import re
import socket
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from bench.figures import draw_queries
from harness.client import Client
from harness.daemon import Daemon
from harness.networks import SIZES, Network, bif_text, load_network
from harness.peers import run_peer
from harness.report import arguments, duration, print_table, print_targets

SEED = 70
RUNS = 3
HEAVY = ("munin1", "link")


@dataclass
class Results:
    quick: bool  # and so without the peers
    rows: int  # to sample and to fit
    times: dict[str, dict[str, float]] = field(default_factory=dict)
    gaps: list[float] = field(default_factory=list)
    speedups: list[float] = field(default_factory=list)
    table_gaps: list[float] = field(default_factory=list)
    bulk: dict[str, float] = field(default_factory=dict)


def unescape(label: str) -> str:
    return re.sub(r"_x([0-9A-F]{4,6})_", lambda found: chr(int(found[1], 16)), label)


def table_gap(network: Network, read: dict[str, Any]) -> float:
    """The largest difference from the tables that a peer read; infinite if their shape differs."""
    if sorted(map(unescape, read)) != sorted(network.states):
        return np.inf
    largest = 0.0
    for name, table in read.items():
        axes = list(map(unescape, table["axes"]))
        family = [*network.parents[unescape(name)], unescape(name)]
        states = [list(map(unescape, labels)) for labels in table["states"]]
        if sorted(axes) != sorted(family) or states != [network.states[axis] for axis in axes]:
            return np.inf
        cells = np.reshape(table["cells"], list(map(len, states)))
        cells = cells.transpose([axes.index(member) for member in family])
        largest = max(largest, np.abs(cells - network.tables[family[-1]]).max())
    return largest


def export_rows(networks: dict[str, Network], folder: Path, results: Results) -> Iterator[list]:
    files = [str(folder / f"{name}.{ending}") for name in networks for ending in ("bif", "net")]
    peers = ("networks_agrum.py", "networks_bnlearn.R")
    read = [iter(run_peer(script, {"files": files})) for script in peers]
    for name, network in networks.items():
        gaps = [table_gap(network, next(tables)) for tables in read for _ in range(2)]
        results.table_gaps += gaps
        yield [name, *(f"{gap:.1g}" for gap in gaps)]


def make_cases(network: Network, count: int) -> list[dict[str, str]]:
    """Each observes another fifth of the variables, in a row drawn from the network."""
    random = np.random.default_rng(SEED)
    sample, names = network.sample(count, SEED), sorted(network.states)
    fifth = max(1, round(len(names) / 5))
    rows = map(sample.row, range(count))
    return [{v: row[v] for v in random.choice(names, fifth, False).tolist()} for row in rows]


def inference_row(api: Client, name: str, network: Network, folder: Path, results: Results) -> list:
    count = 2 if name in HEAVY else 10 if len(network.states) > 100 else 100
    cases = make_cases(network, count)
    numbered = [{v: network.states[v].index(state) for v, state in case.items()} for case in cases]
    request = {"file": str(folder / f"{name}.bif"), "cases": numbered}
    peer = None if results.quick else run_peer("networks_agrum.py", request, timeout=60)
    path = f"/v1/networks/{name}/query"
    replies = [api.ok("POST", path, {"given": case}) for case in cases]
    seconds = sum(reply.seconds for reply in replies)
    batch = api.ok("POST", path, {"cases": [{"given": case} for case in cases]}).seconds
    times = {"pogd": seconds / count, "pogd, in a batch": batch / count}
    results.times[f"{name} ({len(network.states)})"] = times
    row = [name, len(network.states), *map(duration, times.values())]
    if not peer:
        return [*row, "not run" if results.quick else "over 60 s or 4 GiB", "", ""]
    times["pyAgrum"] = peer["seconds"] / count
    gap = max(
        np.abs(np.subtract(list(marginals[v].values()), expected)).max()
        for reply, found in zip(replies, peer["marginals"], strict=True)
        for marginals in [reply.body["marginals"]]
        for v, expected in found.items()
    )
    results.gaps.append(gap)
    results.speedups.append(peer["seconds"] / seconds)
    return [*row, duration(times["pyAgrum"]), f"{results.speedups[-1]:.1f}x", f"{gap:.1g}"]


def download_seconds(address: tuple[str, int], request: bytes, least: int) -> float:
    """Reads into one buffer, as curl does: keeping 200 MB in Python takes longer than making it."""
    buffer, received = bytearray(1 << 20), 0
    with socket.create_connection(address) as connection:
        began = time.perf_counter()
        connection.sendall(request)
        while size := connection.recv_into(buffer):
            received += size
        seconds = time.perf_counter() - began
    if received < least:
        raise RuntimeError(f"Only {received} bytes came: {bytes(buffer[:300])!r}")
    return seconds


def sample_seconds(url: str, rows: int, size: int) -> float:
    body = json.dumps({"rows": rows, "seed": SEED})
    head = (
        "POST /v1/networks/alarm/sample HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n"
        f"Content-Length: {len(body)}\r\n\r\n"
    )
    return download_seconds(("127.0.0.1", urlsplit(url).port or 80), (head + body).encode(), size)


def loopback_seconds(data: bytes) -> float:
    """For scale: bytes that are already made, through a bare socket."""

    def send() -> None:
        with listener.accept()[0] as connection:
            connection.recv(1)
            connection.sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        pool.submit(send)
        return download_seconds(listener.getsockname(), b"?", len(data))


def bulk_rows(api: Client, alarm: Network, folder: Path, results: Results) -> Iterator[list]:
    request = {"files": str(folder / "alarm.bif"), "rows": results.rows, "runs": RUNS}
    peer = None if results.quick else run_peer("networks_bnlearn.R", request)
    rows = api.ok("POST", "/v1/networks/alarm/sample", {"rows": results.rows, "seed": SEED}).data
    fit = {"dataset": api.post("/v1/datasets", rows)["id"], "graph": alarm.graph}
    own = {
        "fit": min(api.ok("POST", "/v1/networks", fit).seconds for _ in range(RUNS)),
        "sample": min(sample_seconds(api.url, results.rows, len(rows)) for _ in range(RUNS)),
    }
    for work, note in (("fit", "and store"), ("sample", f"as {len(rows) / 1e6:.0f} MB of CSV")):
        beside = ["not run", ""]
        if peer:
            results.bulk[work] = peer[work] / own[work]
            beside = [duration(peer[work]), f"{results.bulk[work]:.1f}x"]
        yield [f"{work} {note}", duration(own[work]), *beside]
    bare = min(loopback_seconds(rows) for _ in range(RUNS))
    yield ["those bytes through a bare socket, without pogd", duration(bare), "", ""]


def report_targets(results: Results, networks: int) -> None:
    gap, tables = max(results.gaps), max(results.table_gaps)
    speedup = statistics.geometric_mean(results.speedups)
    fit, sample = results.bulk["fit"], results.bulk["sample"]
    compared = f"marginals against pyAgrum's, {len(results.gaps)} networks"
    print_targets(
        [
            (compared, "within 1e-6", f"{gap:.1g}", gap <= 1e-6),
            ("all marginals, geometric mean", "5x pyAgrum", f"{speedup:.1f}x", speedup >= 5),
            (f"exports of {networks} networks", "same tables", f"{tables:.1g}", tables <= 1e-6),
            ("fitting Alarm", "5x bn.fit", f"{fit:.1f}x", fit >= 5),
            ("sampling Alarm", "5x rbn", f"{sample:.1f}x", sample >= 5),
        ]
    )


def main() -> None:
    parser = arguments(__doc__, "bench-queries.svg")
    parser.add_argument("--only", nargs="+", choices=SIZES)
    options = parser.parse_args()
    names = options.only or (["asia"] if options.quick else SIZES)
    networks = {name: load_network(options.networks, name) for name in [*names, "alarm"]}
    results = Results(options.quick, 1000 if options.quick else 1_000_000)
    with Daemon() as daemon, tempfile.TemporaryDirectory() as temporary:
        api, folder = daemon.api, Path(temporary)
        for name, network in networks.items():
            text = bif_text(options.networks, name) if options.networks else network.bif()
            api.post(f"/v1/networks?format=bif&id={name}", text)
            for ending in ("bif", "net"):
                export = api.get(f"/v1/networks/{name}?format={ending}")
                (folder / f"{name}.{ending}").write_text(export)
        print_table(
            "All marginals with a fifth of the variables observed, for each case",
            [
                "network",
                "variables",
                "pogd",
                "in a batch",
                "pyAgrum",
                "speed",
                "largest difference",
            ],
            (inference_row(daemon.client(), *item, folder, results) for item in networks.items()),
        )
        if options.figures:
            draw_queries(results.times, options.figures)
        print_table(
            f"{results.rows:,} rows of Alarm, the best of {RUNS} runs",
            ["", "pogd", "bnlearn", "speed"],
            bulk_rows(daemon.client(), networks["alarm"], folder, results),
        )
        if not options.quick:
            print_table(
                "Exports as the peers read them: the largest difference from the original tables",
                ["network", "pyAgrum BIF", "pyAgrum NET", "bnlearn BIF", "bnlearn NET"],
                export_rows(networks, folder, results),
            )
            report_targets(results, len(networks))


if __name__ == "__main__":
    main()
