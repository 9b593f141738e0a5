"""The plots of docs/benchmarks.md, and what all pictures share. Equal results give equal bytes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from bench.learn_runs import Run
from harness.report import duration

STYLE = {
    "svg.hashsalt": "pogd",
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.alpha": 0.3,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.4,
}
# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = {"pogd": "#0072b2", "bnlearn": "#d55e00", "pyAgrum": "#009e73"}
RIVAL_COLOURS = ["#e69f00", "#cc79a7", "#009e73", "#999999"]
MARKERS = {"auto": "*", "auto bic": "P", "tabu": "s", "hc": "o", "ges": "D", "pc": "^", "miic": "v"}


@contextmanager
def drawing(
    path: Path, size: tuple[float, float], count: int = 1, across: int = 1
) -> Iterator[Any]:
    """Gives `count` panels, each of this size in inches, and saves them when they are drawn."""
    across = min(across, count)
    down = math.ceil(count / across)
    with matplotlib.rc_context(STYLE):
        figure = Figure((size[0] * across, size[1] * down), layout="constrained")
        figure.get_layout_engine().set(h_pad=0.08, w_pad=0.08)
        yield [figure.add_subplot(down, across, number + 1) for number in range(count)]
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, metadata={"Date": None, "Creator": None}, bbox_inches="tight")


def legend_above(axes: Any, across: int, handles: Sequence[Any] = ()) -> None:
    handles = handles or axes.get_legend_handles_labels()[0]
    axes.figure.legend(handles=handles, loc="lower center", bbox_to_anchor=(0.5, 1), ncol=across)


def time_across(axes: Any) -> None:
    """Logarithmic, and widened to whole powers of ten."""
    axes.set_xscale("log")
    low, high = np.log10(axes.dataLim.intervalx)
    axes.set_xlim(10 ** math.floor(low - 0.1), 10 ** math.ceil(high + 0.1))
    axes.xaxis.set_major_locator(LogLocator(numticks=8))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))


def dot(tool: str, marker: str) -> dict[str, Any]:
    """Only pogd's are filled, so that colour is not the sole difference."""
    colour = COLOURS.get(tool, "#444444")
    face = colour if tool == "pogd" else "none"
    size = 11 if marker == "*" else 6
    return {"linestyle": "", "marker": marker, "color": colour, "mfc": face, "markersize": size}


def place_runs(axes: Any, runs: Mapping[str, Run]) -> None:
    """A peer that passed its cap has no graph, so it stands on a line above all that have one."""
    worst = max(1, *(run.shd for run in runs.values()))
    for name, run in runs.items():
        tool, _, learner = name.partition(" ")
        tool, learner = (tool, learner) if tool in COLOURS else ("pogd", name)
        if learner in MARKERS:
            height = run.shd if run.finished else 1.2 * worst
            axes.plot(run.seconds, height, **dot(tool, MARKERS[learner]))
    ticks = [t for t in MaxNLocator(4, integer=True).tick_values(0, worst) if 0 <= t < 1.1 * worst]
    axes.set_yticks([*ticks, 1.2 * worst], [*(f"{tick:,.0f}" for tick in ticks), "cut off"])
    finished = all(run.finished for run in runs.values())
    axes.set_ylim(-0.08 * worst, (1.1 if finished else 1.3) * worst)
    time_across(axes)


def draw_learning(results: Mapping[str, Mapping[str, Run]], folder: Path) -> None:
    with drawing(folder / "bench-learning.svg", (3.3, 2.3), len(results), 3) as panels:
        for axes, (case, runs) in zip(panels, results.items(), strict=True):
            axes.set_title(f"{case} rows")
            place_runs(axes, runs)
        tools = [Line2D([], [], label=tool, **dot(tool, "o")) for tool in COLOURS]
        learners = [Line2D([], [], label=name, **dot("", m)) for name, m in MARKERS.items()]
        legend_above(panels[0], 10, tools + learners)
        panels[0].figure.supxlabel("Time", size="medium")
        panels[0].figure.supylabel("Wrong pairs (SHD)", size="medium")


def draw_updates(stored: Sequence[int], times: Mapping[str, np.ndarray], folder: Path) -> None:
    """Each of `times` has a row for each update, and a column for each number of stored rows."""
    with drawing(folder / "bench-updates.svg", (6, 2.6)) as [axes]:
        for (label, seconds), style in zip(times.items(), ("o-", "s--"), strict=True):
            low, middle, high = 1e3 * np.quantile(seconds, [0.05, 0.5, 0.95], axis=0)
            [line] = axes.semilogx(stored, middle, style, label=label)
            axes.fill_between(stored, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set_xticks(stored, [f"{rows:,}" for rows in stored])
        axes.minorticks_off()
        axes.set(xlabel="Rows stored", ylabel="One observation (ms)", ylim=(0, None))
        axes.set_title("The median, and the 5th to 95th percentile")
        legend_above(axes, 2)


def draw_costs(costs: Mapping[str, Mapping[float, Mapping[str, float]]], folder: Path) -> None:
    """The mean cost by candidate set, reliability and way to ask, of which pogd's comes first."""
    with drawing(folder / "bench-policy.svg", (4.4, 2.2), len(costs), 2) as panels:
        for axes, (case, means) in zip(panels, costs.items(), strict=True):
            ways, places = list(next(iter(means.values()))), np.arange(len(means))
            for number, colour in enumerate([COLOURS["pogd"], *RIVAL_COLOURS]):
                heights = [by_way[ways[number]] for by_way in means.values()]
                axes.bar(places + 0.16 * (number - 2), heights, 0.15, label=ways[number], fc=colour)
            paid = [by_way[ways[0]] for by_way in means.values()]
            axes.hlines(paid, places - 0.4, places + 0.4, colors="black", linewidth=0.6)
            axes.set_xticks(places, [f"{reliability:g}" for reliability in means])
            axes.set_title(case)
            axes.xaxis.grid(False)
        legend_above(panels[0], 5)
        panels[0].figure.supxlabel("Reliability of an answer", size="medium")
        panels[0].figure.supylabel("Cost of the questions and the decision", size="medium")


def draw_queries(times: Mapping[str, Mapping[str, float]], folder: Path) -> None:
    """The seconds of a case by network and by tool. A tool that gave no answer is left out."""
    looks = {
        "pogd": dot("pogd", "o"),
        "pogd, in a batch": dot("pogd", "d"),
        "pyAgrum": dot("pyAgrum", "s"),
    }
    with drawing(folder / "bench-queries.svg", (6, 0.8 + 0.22 * len(times))) as [axes]:
        for tool, look in looks.items():
            seconds = [by_tool.get(tool, math.nan) for by_tool in times.values()]
            axes.plot(seconds, list(times), label=tool, **look)
        axes.set(xlabel="All marginals of one case", ylabel="Network (variables)")
        axes.set(ylim=(len(times) - 0.5, -0.5))
        time_across(axes)
        legend_above(axes, 3)
