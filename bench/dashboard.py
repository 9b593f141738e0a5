"""The dashboard's views in Chromium, on small and large inputs.

A cell has three times: from the navigation, click or post to the frame that shows its result, the
daemon's work included; the CPU time of the page's main thread; and that of its longest task, during
which the page cannot respond. It needs Chromium, and `npm ci` once.
"""

import json
import subprocess
from argparse import Namespace
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from harness.client import Client
from harness.daemon import ROOT, Daemon
from harness.networks import SIZES, Network, load_network, random_network
from harness.report import arguments, duration, print_table, print_targets

SEED = 7400
ROWS = 2000
FREEZE = 0.2  # seconds; a page that responds within this is commonly rated good
Step = tuple[str, float, float, float]  # its name and its three times


@dataclass
class Input:
    columns: int = 20
    states: int = 3
    candidates: int = 16
    reports: int = 0
    sessions: int = 0
    tours: tuple[str, ...] = ("table", "session")

    def network(self, folder: Path | None) -> Network:
        if self.columns == SIZES["hepar2"][0]:
            return load_network(folder, "hepar2")
        return random_network(self.columns, SEED, 1.4 if self.states < 10 else 0.8, self.states)


INPUTS = {
    "20 columns": Input(),
    "70 columns": Input(70),
    "200 columns": Input(200),
    "2,000 columns": Input(2000),
    "60 states": Input(states=60),
    "4,096 candidates": Input(candidates=4096, tours=("session",)),
    "5,000 reports": Input(reports=5000, tours=("session",)),
    "400 columns": Input(400, tours=("whole",)),
    "10 sessions": Input(sessions=10, tours=("home",)),
    "1,000 sessions": Input(sessions=1000, tours=("home",)),
    "10,000 sessions": Input(sessions=10_000, tours=("home",)),
}


def store_candidates(api: Client, network: Network, count: int) -> None:
    """A few are of the true class, and many come from the rows."""
    recipe = {"dataset": "d", "count": count}
    if count < 100:
        pog = api.post("/v1/graphs/pog", {"graph": network.graph})["pog"]
        recipe = {"candidates": api.post("/v1/graphs/dags", {"graph": pog, "limit": count})["dags"]}
    api.post("/v1/candidate-sets?id=c", recipe)


def store_sessions(api: Client, case: Input) -> None:
    """The tours visit the one called `s`. Several sources keep it asking."""
    state = api.post("/v1/sessions?id=s", {"dataset": "d", "candidate_set": "c", "sources": 4})
    report = {"between": state["edges"][0]["between"], "finding": "unknown"}
    if case.reports:
        log = [report | {"source": f"source {number}"} for number in range(case.reports)]
        api.post("/v1/sessions/s/evidence", log)
    for _ in range(case.sessions - 1):
        api.post("/v1/sessions", {"candidate_set": "c"})


def tour(label: str, options: Namespace) -> list[Step]:
    case, streamed = INPUTS[label], 10 if options.quick else 300
    network = case.network(options.networks)
    sample, later = network.sample(ROWS, SEED), network.sample(streamed, SEED + 1)
    with Daemon() as daemon:
        table = Path(daemon.folder.name, "table.csv")
        table.write_bytes(sample.csv())
        daemon.api.post("/v1/datasets?id=d", table.read_bytes())
        store_candidates(daemon.api, network, case.candidates)
        store_sessions(daemon.api, case)
        scene = {
            "tours": [name for name in case.tours if name in options.only],
            "url": daemon.url,
            "file": str(table),
            "rows": [later.row(row) for row in range(streamed)],
            "shots": options.shots and str(options.shots / label),
        }
        command = ["node", str(ROOT / "bench/dashboard.js")]
        return list(json.loads(subprocess.check_output(command, input=json.dumps(scene).encode())))


def print_results(results: dict[str, list[Step]]) -> None:
    """One table for the inputs that took the same steps."""
    for steps, labels in groupby(results, lambda label: [step[0] for step in results[label]]):
        columns = {label: results[label] for label in labels}
        rows = (
            [name, *(" / ".join(f"{1e3 * t:,.0f}" for t in c[i][1:]) for c in columns.values())]
            for i, name in enumerate(steps)
        )
        print_table("Painted / main thread / longest task, in ms", ["", *columns], rows)
    longest, where = max(
        (step[3], f"{label}, {step[0]}") for label, steps in results.items() for step in steps
    )
    result = f"{duration(longest)} ({where})"
    print_targets([("the longest task", f"under {duration(FREEZE)}", result, longest < FREEZE)])


def main() -> None:
    tours = ["home", "table", "session", "whole"]
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=tours, default=tours)
    parser.add_argument("--input", nargs="+", choices=INPUTS, metavar="'200 columns'")
    parser.add_argument("--shots", type=Path, metavar="DIR", help="save a screenshot of each step")
    options = parser.parse_args()
    labels = options.input or (["20 columns", "10 sessions"] if options.quick else INPUTS)
    wanted = (label for label in labels if set(INPUTS[label].tours) & set(options.only))
    print_results({label: tour(label, options) for label in wanted})


if __name__ == "__main__":
    main()
