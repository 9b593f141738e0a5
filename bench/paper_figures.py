"""The pictures of docs/paper.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bench.figures import drawing

# Where Sprinkler's variables stand, by initial.
PLACES = {"C": (0.5, 0.9), "S": (0.14, 0.5), "R": (0.86, 0.5), "W": (0.5, 0.1)}


def draw_by_datasets(correct: dict[str, list[int]], path: Path) -> None:
    with drawing(path, (6, 3)) as [axes]:
        for method, values in correct.items():
            counts = np.unique(np.geomspace(3, len(values), 120).round().astype(int))
            axes.semilogx(counts, np.cumsum(values)[counts - 1] / counts, label=method)
        axes.set(xlabel="Datasets", ylabel="Mean correct edges", ylim=(0, 4.1))
        axes.legend()


def draw_by_cost(costs: Sequence[float], means: dict[str, list[float]], path: Path) -> None:
    with drawing(path, (6, 3)) as [axes]:
        axes.semilogx(costs, means["ce"], "o-", label="Correct edges")
        axes.semilogx(costs, means["ge"], "s--", label="Graph error")
        axes.set_xticks(costs, [f"{cost:g}" for cost in costs])
        axes.minorticks_off()
        axes.set(xlabel="Evaluation cost e", ylabel="Mean edges", ylim=(0, 4.1))
        axes.legend()


def draw_graph(axes: Any, edges: list[list[str]], truth: list[list[str]]) -> None:
    """A reversed or extra edge is red, and a missing one dashed."""
    axes.axis("off")
    missing = [edge for edge in truth if edge not in edges and edge[::-1] not in edges]
    for edge in edges + missing:
        style = {
            "arrowstyle": "-" if edge in missing else "-|>",
            "linestyle": "--" if edge in missing else "-",
            "color": "black" if edge in truth and edge in edges else "tab:red",
        }
        start, end = (PLACES[name[0].upper()] for name in edge)
        axes.annotate("", end, start, arrowprops=style | {"shrinkA": 12, "shrinkB": 12})
    for initial, (x, y) in PLACES.items():
        ring = {"boxstyle": "circle", "facecolor": "white"}
        axes.text(x, y, initial, ha="center", va="center", bbox=ring)


def draw_graphs(graphs: dict[str, list[list[str]]], truth: list[list[str]], path: Path) -> None:
    with drawing(path, (2.2, 2.3), len(graphs), len(graphs)) as panels:
        for axes, (method, edges) in zip(panels, graphs.items(), strict=True):
            axes.set_title(method)
            draw_graph(axes, edges, truth)
