"""Known networks and their samples, made without pogd so that they can judge it."""

import graphlib
import gzip
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Sample:
    states: dict[str, list[str]]
    columns: dict[str, np.ndarray]  # state numbers, and -1 for a missing cell

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())))

    def csv(self, start: int = 0, stop: int | None = None) -> bytes:
        labels = [
            np.array([*self.states[name], ""], dtype=object)[cells[start:stop]].tolist()
            for name, cells in self.columns.items()
        ]
        lines = [",".join(self.columns), *map(",".join, zip(*labels, strict=True)), ""]
        return "\n".join(lines).encode()

    def row(self, index: int) -> dict[str, str]:
        cells = {name: column[index] for name, column in self.columns.items()}
        return {name: self.states[name][cell] for name, cell in cells.items() if cell >= 0}

    def blanked(self, share: float, seed: int) -> "Sample":
        # A stream of its own: that of the sample with this seed would tie blanks to values.
        random = np.random.default_rng([seed, 1])
        columns = {
            name: np.where(random.random(len(cells)) < share, -1, cells)
            for name, cells in self.columns.items()
        }
        return Sample(self.states, columns)


@dataclass
class Network:
    states: dict[str, list[str]]
    parents: dict[str, list[str]]
    tables: dict[str, np.ndarray]  # an axis for each parent, then one for the variable

    @property
    def edges(self) -> list[list[str]]:
        return sorted([parent, child] for child, group in self.parents.items() for parent in group)

    @property
    def graph(self) -> dict[str, list]:
        return {"nodes": sorted(self.states), "directed": self.edges}

    def sample(self, rows: int, seed: int) -> Sample:
        """Its columns come in a random order, which tells a learner nothing."""
        random = np.random.default_rng(seed)
        drawn: dict[str, np.ndarray] = {}
        for name in graphlib.TopologicalSorter(self.parents).static_order():
            table = self.tables[name]
            bounds = (table.cumsum(-1) / table.sum(-1, keepdims=True))[..., :-1]
            below = bounds[tuple(drawn[parent] for parent in self.parents[name])]
            drawn[name] = (random.random((rows, 1)) >= below).sum(1, dtype=np.int16)
        order = random.permutation(sorted(drawn)).tolist()
        return Sample(self.states, {name: drawn[name] for name in order})

    def bif(self) -> str:
        lines = ["network unknown {", "}"]
        for name, states in self.states.items():
            kind = f"  type discrete [ {len(states)} ] {{ {', '.join(states)} }};"
            lines += [f"variable {name} {{", kind, "}"]
        for name, parents in self.parents.items():
            lines.append(f"probability ( {name}{' | ' if parents else ''}{', '.join(parents)} ) {{")
            for at in np.ndindex(self.tables[name].shape[:-1]):
                given = ", ".join(self.states[p][i] for p, i in zip(parents, at, strict=True))
                numbers = ", ".join(map(str, self.tables[name][at]))
                lines.append(f"  ({given}) {numbers};" if parents else f"  table {numbers};")
            lines.append("}")
        return "\n".join([*lines, ""])


def bif_text(folder: Path, name: str) -> str:
    packed = folder / f"{name}.bif.gz"
    if packed.exists():
        return gzip.decompress(packed.read_bytes()).decode()
    return (folder / f"{name}.bif").read_text()


def parse_bif(text: str) -> Network:
    """Reads the plain BIF of the Bayesian Network Repository."""

    def words(items: str) -> list[str]:
        return items.replace(",", " ").split()

    network = Network({}, {}, {})
    for kind, head, body in re.findall(
        r"^(variable|probability)(.*?)\{(.*?)^\}", text, re.M | re.S
    ):
        name, *parents = words(re.sub(r"[(|)]", " ", head))
        if kind == "variable":
            network.states[name] = words(body.split("{")[1].split("}")[0])
            continue
        table = np.zeros([len(network.states[v]) for v in (*parents, name)])
        for entry in body.split(";")[:-1]:
            given, _, numbers = entry.strip().rpartition(")" if parents else "table")
            labels = zip(parents, words(given[1:]), strict=True)
            table[tuple(network.states[p].index(s) for p, s in labels)] = words(numbers)
        network.parents[name], network.tables[name] = parents, table
    return network


def random_network(nodes: int, seed: int, edges_per_node: float = 1.4, states: int = 3) -> Network:
    """Up to three parents and `states` states a variable, with Dirichlet(1/2) tables."""
    random = np.random.default_rng(seed)
    names = [f"V{number:04}" for number in random.permutation(nodes)]
    network = Network({}, {}, {})
    for position, name in enumerate(names):
        count = min(position, random.binomial(3, edges_per_node / 3))
        parents = [names[i] for i in random.choice(position, count, replace=False)] if count else []
        network.states[name] = [f"s{i}" for i in range(random.integers(2, states + 1))]
        network.parents[name] = parents
        shape = [len(network.states[parent]) for parent in parents]
        network.tables[name] = random.dirichlet([0.5] * len(network.states[name]), shape)
    return network


# The numbers of nodes and edges, for a random network of like size.
SIZES = {
    "sprinkler": (4, 4),
    "student": (5, 4),
    "asia": (8, 8),
    "sachs": (11, 17),
    "child": (20, 25),
    "insurance": (27, 52),
    "alarm": (37, 46),
    "hepar2": (70, 123),
    "munin1": (186, 273),
    "andes": (223, 338),
    "pigs": (441, 592),
    "link": (724, 1125),
}


def load_network(folder: Path | None, name: str) -> Network:
    """The named network, or without a folder a random one of its size."""
    if folder:
        return parse_bif(bif_text(folder, name))
    nodes, edges = SIZES[name]
    return random_network(nodes, seed=nodes, edges_per_node=edges / nodes)
