"""Times every operation and format, and tables of unlike shapes, at two sizes ten times apart.

Times are the daemon's CPU time, with the wall time beside it; Graphviz's work on an SVG shows only
in the second. `growth` is the larger size's CPU time over the smaller's, counting neither as less
than 1 ms, and `needs` is the job's own growth. `per unit` is the larger size's CPU time past 1 ms,
over the cells that the job must read or else the bytes that it takes and gives. A job that does not
grow, or has under 10,000 of these, has none.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.route_cases import CASES
from bench.route_shapes import MAIN_STEPS, Shape, shapes, time_crowds, time_shape
from bench.route_timer import CSV, Timer, Timing, all_forms
from harness.daemon import Daemon
from harness.report import QUICK, duration, print_table

FLOOR = 1e-3  # seconds of CPU, below which a time is the request's and not the job's
FEWEST_UNITS = 10_000
HEADER = ["", "CPU", "wall", "CPU at 10x", "wall at 10x", "growth", "needs", "per unit"]
Pairs = dict[str, tuple[Timing, Timing]]


def measure(job: Callable[[Timer], None], time_limit: int, *flags: str) -> Timer:
    """On a daemon of its own, so that no cache or background work carries over."""
    with Daemon(*flags) as daemon:
        timer = Timer(daemon, time_limit)
        job(timer)
        timer.peak = daemon.memory("VmHWM")
    return timer


def pair_up(small: Timer, large: Timer, prefix: str = "") -> Pairs:
    both = (label for label in large.timings if label in small.timings)
    return {prefix + label: (small.timings[label], large.timings[label]) for label in both}


def growth(small: Timing, large: Timing) -> float:
    return max(large.cpu, FLOOR) / max(small.cpu, FLOOR)


def unit_cost(timing: Timing) -> float:
    units = timing.cells or timing.size
    sizable = units >= FEWEST_UNITS and timing.needs > 1
    return max(timing.cpu - FLOOR, 0) / units * 1e9 if sizable else 0


def row(label: str, small: Timing, large: Timing) -> list[str]:
    cost = unit_cost(large)
    unit = f"{cost:,.1f} ns a {'cell' if large.cells else 'byte'}" if cost else ""
    times = map(duration, (small.cpu, small.wall, large.cpu, large.wall))
    ratios = f"{growth(small, large):.1f}x", f"{large.needs:g}x"
    return [label, *times, *ratios, large.refusal or unit]


def print_worst(title: str, pairs: Pairs, top: int) -> None:
    orders: dict[str, Callable[[Timing, Timing], float]] = {
        "furthest from the plain limit": lambda _, large: unit_cost(large),
        "growing most beyond the job": lambda small, large: growth(small, large) / large.needs,
    }
    for name, badness in orders.items():
        ranked = sorted(pairs, key=lambda label: -badness(*pairs[label]))[:top]
        rows = (row(label, *pairs[label]) for label in ranked)
        print_table(f"{title}: the {len(ranked)} of {len(pairs)} {name}", HEADER, rows)


def run_routes(options: argparse.Namespace) -> None:
    pairs: Pairs = {}
    untimed = all_forms()
    for case in CASES:
        small = measure(partial(case, scale=1), options.time_limit)
        large = small if options.quick else measure(partial(case, scale=10), options.time_limit)
        pairs |= pair_up(small, large)
        untimed -= large.forms
    print_worst("Operations", pairs, options.top)
    if untimed:
        raise SystemExit(f"Not timed: {', '.join(sorted(' '.join(form) for form in untimed))}")


def shapes_of(options: argparse.Namespace) -> dict[str, Shape]:
    usual = shapes(options.full)
    if not options.quick:
        return usual
    return {
        name: replace(shape, rows=200, columns=max(5, shape.columns // 20), states=3)
        for name, shape in usual.items()
    }


def measure_shape(shape: Shape, time_limit: int) -> Timer:
    network = shape.network()
    job = partial(time_shape, shape=shape, network=network, csv=shape.csv(network))
    return measure(job, time_limit)


def step_cell(pair: tuple[Timing, Timing] | None) -> str:
    if not pair or pair[1].refusal:
        return "refused"
    return f"{duration(pair[1].wall)} ({round(growth(*pair)) or 'under 1'}x)"


def run_shapes(options: argparse.Namespace) -> None:
    pairs: Pairs = {}
    rows = []
    for name, shape in shapes_of(options).items():
        small, large = (measure_shape(s, options.time_limit) for s in (shape.tenth(), shape))
        pairs |= pair_up(small, large, f"{name}: ")
        steps = (step_cell(pairs.get(f"{name}: {label}")) for label in MAIN_STEPS.values())
        peak = f"{large.peak / 2**20:,.0f} MiB ({large.peak / small.peak:.0f}x)"
        rows.append([f"{name}, {shape.rows:,} × {shape.columns:,}", *steps, peak])
    print_table("Shapes: wall time (growth from a tenth)", ["", *MAIN_STEPS, "peak memory"], rows)
    print_worst("Shapes", pairs, options.top)


def run_crowds(options: argparse.Namespace) -> None:
    counts = (1_000_000, 10_000, 100) if options.full else (5000, 1000, 100)
    counts = (100, 100, 10) if options.quick else counts
    jobs = (partial(time_crowds, counts=[n // part for n in counts]) for part in (10, 1))
    small, large = (measure(job, options.time_limit) for job in jobs)
    title = "At 10x: {:,} single-row appends, {:,} sessions, {:,} on one dataset".format(*counts)
    print_table(title, HEADER, (row(label, *two) for label, two in pair_up(small, large).items()))


def time_kernels(timer: Timer, tables: dict[str, bytes]) -> None:
    for number, (name, csv) in enumerate(tables.items()):
        timer.time(f"POST /v1/datasets?id=t{number}", csv, kind=CSV, note=f"on {name}")
        for algorithm in ("hc", "pc"):
            request = {"dataset": f"t{number}", "algorithm": algorithm}
            timer.time("POST /v1/learn", request, note=f"by {algorithm} on {name}", pure=True)


def cpu_levels() -> Iterator[str]:
    flags = Path("/proc/cpuinfo").read_text().split()
    needed = {"avx512": "avx512_vpopcntdq", "avx2": "avx2"}
    yield from (level for level, flag in needed.items() if flag in flags)
    yield "plain"


def run_levels(options: argparse.Namespace) -> None:
    chosen = {name: shapes_of(options)[name] for name in ("tall", "wide", "many states")}
    tables = {name: shape.csv(shape.network()) for name, shape in chosen.items()}
    job = partial(time_kernels, tables=tables)
    timings = {
        level: measure(job, options.time_limit, "--cpu", level).timings for level in cpu_levels()
    }
    best, plain = next(iter(timings.values())), timings["plain"]
    ratios = {label: plain[label].cpu / best[label].cpu for label in best}
    rows = (
        [label, *(duration(t[label].cpu) for t in timings.values()), f"{ratios[label]:.1f}x"]
        for label in sorted(ratios, key=lambda label: -ratios[label])
    )
    print_table("CPU time by the kernels' level", ["", *timings, "plain over best"], rows)


def main() -> None:
    parts = {"routes": run_routes, "shapes": run_shapes, "crowds": run_crowds, "levels": run_levels}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="up to 5,000,000 rows, 2,000 columns")
    parser.add_argument("--quick", action="store_true", help=QUICK)
    parser.add_argument("--only", choices=list(parts), help="run one part")
    parser.add_argument("--top", type=int, default=10, help="rows in each ranking")
    parser.add_argument("--time-limit", type=int, help="seconds a request; 5, or 300 with --full")
    options = parser.parse_args()
    options.time_limit = options.time_limit or (300 if options.full else 5)
    for name in [options.only] if options.only else parts:
        parts[name](options)


if __name__ == "__main__":
    main()
