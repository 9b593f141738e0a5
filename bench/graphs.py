"""A pog, one DAG and the count through HTTP, beside bnlearn's cpdag in its own process."""

import statistics
from typing import Any

from bench.learn_runs import arcs_of
from harness.client import Client
from harness.daemon import Daemon
from harness.networks import load_network
from harness.peers import run_peer
from harness.report import arguments, duration, print_table, print_targets

NETWORKS = ["child", "alarm", "hepar2", "andes", "pigs", "link"]
LARGE, TENTH = "link", "hepar2"
REPEATS = 101


def measure(api: Client, dag: dict[str, Any], peer: dict[str, Any]) -> tuple[dict[str, float], str]:
    """Each tool's median seconds, and the size of the class."""
    pog = api.post("/v1/graphs/pog", {"graph": dag})["pog"]
    if arcs_of(pog) != {(u, v) for u, v in peer["arcs"]}:
        raise SystemExit("The pog differs from bnlearn's.")
    calls = {
        "the pog": ("/v1/graphs/pog", {"graph": dag}),
        "one DAG": ("/v1/graphs/dag", {"graph": pog}),
        "the count": ("/v1/graphs/dags", {"graph": pog, "limit": 0}),
    }
    seconds = {
        tool: statistics.median(api.ok("POST", *call).seconds for _ in range(REPEATS))
        for tool, call in calls.items()
    }
    return seconds, api.post(*calls["the count"])["count"]


def main() -> None:
    folder = arguments(__doc__).parse_args().networks
    dags = {name: load_network(folder, name).graph for name in NETWORKS}
    peers = run_peer("graphs.R", {"graphs": dags, "repeats": REPEATS})
    with Daemon() as daemon:
        results = {name: measure(daemon.api, dags[name], peers[name]) for name in NETWORKS}
    large, tenth, peer = results[LARGE][0], results[TENTH][0], peers[LARGE]["seconds"]
    print_table(
        f"Graph tools, median of {REPEATS}",
        ["network", "nodes", "DAGs in its class", *large, "bnlearn's cpdag"],
        (
            [name, len(dags[name]["nodes"]), count if len(count) < 10 else f"{int(count):.3g}"]
            + [duration(time) for time in (*seconds.values(), peers[name]["seconds"])]
            for name, (seconds, count) in results.items()
        ),
    )
    targets = []
    for tool, time in large.items():
        speed, growth = peer / time, time / tenth[tool]
        targets += [
            (f"{tool}, {LARGE}", "faster than bnlearn's cpdag", f"{speed:.2g}x", speed > 1),
            (
                f"{tool}, {LARGE} over {TENTH}",
                "at most 15x the time",
                f"{growth:.2g}x",
                growth <= 15,
            ),
        ]
    print_targets(targets)


if __name__ == "__main__":
    main()
