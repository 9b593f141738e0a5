"""Learning from rows alone, beside bnlearn and pyAgrum.

pogd is timed through HTTP on a dataset's first use, indexes included; a peer, with its rows already
in memory. A cell is the time and the SHD: the pairs on which the result's class differs from the
truth's. A peer that passes its cap gives a lower bound on time, and no graph to compare.
"""

import math
import statistics
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bench.figures import draw_learning
from bench.learn_runs import REQUESTS, RESAMPLES, Bench, Case, Run
from harness.daemon import Daemon
from harness.report import Target, arguments, print_table, print_targets

Runs = dict[str, Run]
Results = dict[Case, Runs]

USUAL = [
    Case("child", 5_000),
    Case("insurance", 20_000),
    Case("alarm", 1_000),
    Case("alarm", 20_000),
    Case("hepar2", 5_000),
    Case("andes", 5_000),
    Case("random20", 1_000_000),
    Case("random50", 5_000),
    Case("link", 5_000),
]
LARGE = [Case("pigs", 5_000), Case("link", 5_000)]
SMALL_NETWORKS = ["child", "insurance", "alarm", "hepar2", "random20", "random50"]
FULL = [
    *(Case(name, rows) for name in SMALL_NETWORKS for rows in (1_000, 5_000, 20_000, 200_000)),
    *(Case(name, 1_000_000) for name in ("child", "alarm", "random20")),
    *(Case(name, 5_000) for name in ("random100", "munin1", "andes", "random300")),
    *LARGE,
]
TINY = Case("asia", 500)
RESAMPLED = [Case("child", 5_000), Case("insurance", 20_000)]


def speedup(runs: Runs, ours: str, peers: Sequence[str]) -> tuple[float, bool]:
    """Over the fastest of the peers, and whether that is only a lower bound."""
    fastest = min((runs[peer] for peer in peers), key=lambda run: run.seconds)
    return fastest.seconds / runs[ours].seconds, not fastest.finished


def times(ratio: float, bound: bool = False) -> str:
    return f"{'over ' if bound else ''}{ratio:,.{0 if ratio >= 10 else 1}f}x"


def speed_result(ratio: float, bound: bool, least: float) -> str:
    return times(ratio, bound) + ("; raise --cap to decide" if bound and ratio < least else "")


def speed_target(results: Results, ours: str, peers: Sequence[str], least: float) -> Target:
    ratios, bounds = zip(*(speedup(runs, ours, peers) for runs in results.values()), strict=True)
    mean = statistics.geometric_mean(ratios)
    what = f"`{ours}` against {' or '.join(peers)}, geometric mean"
    return what, f"{least}x", speed_result(mean, any(bounds), least), mean >= least


def slowest_target(results: Results, ours: str, peers: Sequence[str], least: float) -> Target:
    case = min(results, key=lambda case: speedup(results[case], ours, peers))
    ratio, bound = speedup(results[case], ours, peers)
    return (
        f"`{ours}`, its worst case",
        f"{least}x",
        f"{speed_result(ratio, bound, least)} ({case})",
        ratio >= least,
    )


def error_target(results: Results, ours: str, peer: str, words: str, met: Callable) -> Target:
    """Over the cases that the peer finished. `met` judges the two totals, ours first."""
    done = [runs for runs in results.values() if runs[peer].finished]
    mine, theirs = (sum(runs[name].shd for runs in done) for name in (ours, peer))
    result = f"{mine} against {theirs} ({mine / max(theirs, 1):.0%}), on {len(done)} cases"
    return f"`{ours}`, total SHD beside {peer}", words, result, bool(done) and met(mine, theirs)


def judge_pc(results: Results) -> Iterator[Target]:
    yield speed_target(results, "pc", ["bnlearn pc"], 50)
    yield error_target(results, "pc", "bnlearn pc", "no higher", lambda a, b: a <= b)


def judge_classes(results: Results) -> Iterator[Target]:
    yield speed_target(results, "ges", ["bnlearn hc"], 10)
    yield speed_target(results, "framework", ["bnlearn hc"], 10)
    yield error_target(results, "ges", "bnlearn hc", "lower", lambda a, b: a < b)


def judge_climbing(results: Results) -> Iterator[Target]:
    ample = {case: runs for case, runs in results.items() if case.rows >= 5_000}
    for name in ("hc", "tabu"):
        peers = [f"bnlearn {name}", f"pyAgrum {name}"]
        yield speed_target(results, name, peers, 50)
        if ample:
            what, target, result, met = slowest_target(ample, name, peers, 20)
            yield f"{what} of 5,000 rows or more", target, result, met


def finished_peers(runs: Runs) -> list[Run]:
    return [run for name, run in runs.items() if name not in REQUESTS and run.finished]


def judge_auto(results: Results) -> Iterator[Target]:
    yield error_target(results, "auto", "bnlearn tabu", "at most 40%", lambda a, b: a <= 0.4 * b)
    yield slowest_target(results, "auto", ["bnlearn tabu"], 2)
    halved = [
        2 * runs["auto"].shd <= min(run.shd for run in peers)
        for runs in results.values()
        if (peers := finished_peers(runs))
    ]
    what = "`auto`, SHD at most half of the best peer's (an aim)"
    yield what, "every case", f"{sum(halved)} of {len(halved)}", bool(halved) and all(halved)


def judge_bic(results: Results) -> Iterator[Target]:
    margins = [
        (ours - run.bic, str(case))
        for case, runs in results.items()
        for run in finished_peers(runs)
        if run.bic is not None and (ours := runs["auto bic"].bic) is not None
    ]
    margin, case = min(margins, default=(math.nan, "no peer finished"))
    what = "`auto bic`, its score less the best peer's, worst case"
    yield what, "0 or more", f"{margin:+.1f} ({case}), of {len(margins)} finished runs", margin >= 0
    yield slowest_target(results, "auto bic", ["bnlearn tabu"], 5)


def judge_bootstrap(results: Results) -> Iterator[Target]:
    yield speed_target(results, "bootstrap", ["bnlearn bootstrap"], 50)


@dataclass
class Comparison:
    title: str
    names: list[str]
    cases: list[Case]
    judge: Callable[[Results], Iterator[Target]]


SEARCHES = ["bnlearn hc", "bnlearn tabu", "pyAgrum hc", "pyAgrum tabu"]
COMPARISONS = {
    "pc": Comparison("PC-stable", ["pc", "bnlearn pc"], USUAL, judge_pc),
    "classes": Comparison(
        "Searches over classes", ["ges", "framework", "bnlearn hc"], USUAL, judge_classes
    ),
    "climbing": Comparison(
        "Hill climbing and tabu", ["hc", "tabu", *SEARCHES], USUAL, judge_climbing
    ),
    "auto": Comparison("The default", ["auto", *SEARCHES, "pyAgrum miic"], USUAL, judge_auto),
    "bic": Comparison("The default under BIC", ["auto bic", *SEARCHES], USUAL, judge_bic),
    "bootstrap": Comparison(
        f"{RESAMPLES} resamples of hill climbing, bnlearn's on all cores",
        ["bootstrap", "bnlearn bootstrap"],
        RESAMPLED,
        judge_bootstrap,
    ),
}


def bench_of(daemon: Daemon, case: Case, options: Namespace) -> Bench:
    print(case, file=sys.stderr)
    network = case.load(options.networks, options.seed)
    sample = network.sample(case.rows, options.seed)
    # bnlearn refuses a constant column, so nobody gets one.
    sample.columns = {name: cells for name, cells in sample.columns.items() if np.ptp(cells) > 0}
    return Bench(daemon.api, network, sample.csv())


def sized(cases: list[Case], options: Namespace) -> list[Case]:
    return [TINY] if options.quick else cases


def cases_of(comparison: Comparison, options: Namespace) -> list[Case]:
    is_full = options.full and comparison.cases != RESAMPLED
    return options.case or sized(FULL if is_full else comparison.cases, options)


def names_of(comparison: Comparison, options: Namespace) -> list[str]:
    return [name for name in comparison.names if name in REQUESTS or not options.quick]


def cap_of(case: Case, options: Namespace) -> float:
    """No peer finishes a large network in a usual run, so it is stopped sooner there."""
    return float(options.cap or (600 if options.full else 8 if case in LARGE else 12))


def compare(comparisons: list[Comparison], options: Namespace) -> Iterator[Target]:
    """Sections share the runs that they have in common."""
    wanted: dict[Case, dict[str, None]] = {}
    for comparison in comparisons:
        for case in cases_of(comparison, options):
            wanted.setdefault(case, {}).update(dict.fromkeys(names_of(comparison, options)))
    with Daemon() as daemon:
        measured = {
            case: bench_of(daemon, case, options).run_all(names, cap_of(case, options))
            for case, names in wanted.items()
        }
    for comparison in comparisons:
        results = {case: measured[case] for case in cases_of(comparison, options)}
        names = names_of(comparison, options)
        rows = ([case, *(runs[name] for name in names)] for case, runs in results.items())
        print_table(comparison.title, ["network, rows", *names], rows)
        if names == comparison.names:
            yield from comparison.judge(results)
    if options.figures and measured:
        draw_learning({str(case): runs for case, runs in measured.items()}, options.figures)


def measure_scale(options: Namespace) -> Iterator[Target]:
    names = ["auto", "hc", "tabu", "ges", "framework", "pc"]
    rows, peaks = [], []
    for case in sized(LARGE, options):
        with Daemon() as daemon:
            runs = bench_of(daemon, case, options).run_all(names, 0)
            peaks.append(daemon.memory("VmHWM") / 2**20)
        rows.append([case, *runs.values(), f"{peaks[-1]:.0f} MiB"])
    print_table("Large networks", ["network, rows", *names, "peak memory"], rows)
    yield "Pigs and Link, peak memory", "under 1 GiB", f"{max(peaks):.0f} MiB", max(peaks) < 1024


def measure_threads(options: Namespace) -> Iterator[Target]:
    names = ["auto", "hc", "tabu", "bootstrap", "pc", "ges"]
    ratios: list[dict[str, float]] = []
    rows, same = [], True
    with Daemon("--threads", "1") as one, Daemon("--threads", "2") as two:
        for case in sized([Case("alarm", 200_000), Case("andes", 5_000)], options):
            # In turns, and by the median, since one run of a few milliseconds is mostly noise.
            benches = [bench_of(daemon, case, options) for daemon in (one, two)]
            ratios.append({})
            for name in names:
                turns = [[bench.run_pogd(name) for bench in benches] for _ in range(5)]
                same &= all(slow.pog == fast.pog for slow, fast in turns)
                ratios[-1][name] = statistics.median(a.seconds / b.seconds for a, b in turns)
            rows.append([case, *(f"{ratios[-1][name]:.2f}x" for name in names)])
    print_table("Two threads against one", ["network, rows", *names], rows)
    for name in names[:4]:
        mean = statistics.geometric_mean(case[name] for case in ratios)
        yield f"`{name}` on two threads, geometric mean", "1.7x", f"{mean:.2f}x", mean >= 1.7
    yield "results on two threads", "the same", "the same" if same else "different", same


def measure_missing(options: Namespace) -> Iterator[Target]:
    [case] = sized([Case("alarm", 20_000)], options)
    network = case.load(options.networks, options.seed)
    pairs = {}
    with Daemon() as daemon:
        for seed in range(options.seed, options.seed + (10 if options.full else 3)):
            sample = network.sample(case.rows, seed)
            tables = sample, sample.blanked(0.1, seed)
            pairs[seed] = [Bench(daemon.api, network, t.csv()).run_pogd("auto") for t in tables]
    rows = ([seed, *pair] for seed, pair in pairs.items())
    print_table(f"`auto` on {case} rows", ["seed", "complete", "a tenth blank"], rows)
    more = max(blank.shd - whole.shd for whole, blank in pairs.values())
    slower = max(blank.seconds / whole.seconds for whole, blank in pairs.values())
    yield "missing cells, more SHD, worst seed", "at most 8", f"{more:+}", more <= 8
    yield "missing cells, time, worst seed", "at most 5x", times(slower), slower <= 5


ALONE = {"scale": measure_scale, "threads": measure_threads, "missing": measure_missing}


def parse_case(text: str) -> Case:
    network, rows = text.split(":")
    return Case(network, int(rows))


def main() -> None:
    sections = [*COMPARISONS, *ALONE]
    parser = arguments(__doc__, "bench-learning.svg")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--full", action="store_true", help="all sizes; takes hours")
    parser.add_argument(
        "--case", nargs="+", type=parse_case, help="such as alarm:5000 random50:1000"
    )
    parser.add_argument(
        "--cap", type=float, help="seconds for a run of a peer: up to 12, or 600 with --full"
    )
    parser.add_argument("--seed", type=int, default=7001)
    options = parser.parse_args()
    chosen = [comparison for name, comparison in COMPARISONS.items() if name in options.only]
    targets = list(compare(chosen, options))
    for name, measure in ALONE.items():
        if name in options.only:
            targets += measure(options)
    print_targets(targets)


if __name__ == "__main__":
    main()
