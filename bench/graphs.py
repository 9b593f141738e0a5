"""A pog, one DAG and the count through HTTP, beside bnlearn's cpdag in its own process."""

import statistics
from collections.abc import Iterator
from typing import Any

from bench.learn_runs import arcs_of
from harness.client import Client
from harness.daemon import Daemon
from harness.networks import load_network
from harness.peers import run_peer
from harness.report import Target, arguments, duration, print_table, print_targets

NETWORKS = ["child", "alarm", "hepar2", "andes", "pigs", "link"]
LARGE, TENTH = "link", "hepar2"


def measure(
    api: Client, dag: dict[str, Any], peer: Any, repeats: int
) -> tuple[dict[str, float], str]:
    """Each tool's median seconds, and the size of the class."""
    pog = api.post("/v1/graphs/pog", {"graph": dag})["pog"]
    if peer and arcs_of(pog) != {(u, v) for u, v in peer["arcs"]}:
        raise SystemExit("The pog differs from bnlearn's.")
    calls = {
        "the pog": ("/v1/graphs/pog", {"graph": dag}),
        "one DAG": ("/v1/graphs/dag", {"graph": pog}),
        "the count": ("/v1/graphs/dags", {"graph": pog, "limit": 0}),
    }
    seconds = {
        tool: statistics.median(api.ok("POST", *call).seconds for _ in range(repeats))
        for tool, call in calls.items()
    }
    return seconds, api.post(*calls["the count"])["count"]


def targets(large: dict[str, float], tenth: dict[str, float], peer: float) -> Iterator[Target]:
    for tool, time in large.items():
        speed, growth = peer / time, time / tenth[tool]
        yield f"{tool}, {LARGE}", "faster than bnlearn's cpdag", f"{speed:.2g}x", speed > 1
        yield (
            f"{tool}, {LARGE} over {TENTH}",
            "at most 15x the time",
            f"{growth:.2g}x",
            growth <= 15,
        )


def main() -> None:
    options = arguments(__doc__).parse_args()
    repeats = 1 if options.quick else 101
    dags = {name: load_network(options.networks, name).graph for name in NETWORKS}
    peers = {} if options.quick else run_peer("graphs.R", {"graphs": dags, "repeats": repeats})
    with Daemon() as daemon:
        results = {name: measure(daemon.api, dags[name], peers.get(name), repeats) for name in dags}
    large, tenth = results[LARGE][0], results[TENTH][0]
    print_table(
        f"Graph tools, median of {repeats}",
        ["network", "nodes", "DAGs in its class", *large, "bnlearn's cpdag"],
        (
            [name, len(dags[name]["nodes"]), count if len(count) < 10 else f"{int(count):.3g}"]
            + [*map(duration, seconds.values())]
            + [duration(peers[name]["seconds"]) if peers else "not run"]
            for name, (seconds, count) in results.items()
        ),
    )
    if peers:
        print_targets(targets(large, tenth, peers[LARGE]["seconds"]))


if __name__ == "__main__":
    main()
