"""A benchmark's arguments, and its output as Markdown."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

# What was measured, the target, the result, and whether that meets it.
Target = tuple[str, str, str, bool]
QUICK = "tiny inputs and no peers: shows in seconds that it runs, and its figures mean nothing"


def arguments(description: str | None, figure: str = "") -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--networks", type=Path, help="a folder of BIF files; else random networks")
    parser.add_argument("--quick", action="store_true", help=QUICK)
    if figure:
        parser.add_argument("--figures", type=Path, metavar="DIR", help=f"draw {figure} there")
    return parser


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as it comes, so `rows` may be a generator that measures."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_targets(rows: Iterable[Target]) -> None:
    lines = ((*words, "met" if met else "**missed**") for *words, met in rows)
    print_table("Targets", ["", "target", "result", ""], lines)
