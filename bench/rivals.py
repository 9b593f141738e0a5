"""Other ways to choose questions, simulated under 0/1 loss for bench.policy."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

FINDINGS = ("absent", "forward", "backward")


def answer_table(reliability: float) -> np.ndarray:
    """P(answer | link held), indexed by the link and then the answer."""
    right, wrong = reliability, 1 - reliability
    edge = [wrong, right * right, right * wrong]
    return np.array([[right, wrong / 2, wrong / 2], edge, [edge[0], edge[2], edge[1]]])


def disputed_links(candidates: list[Any]) -> dict[tuple[str, ...], np.ndarray]:
    """For each pair on which the candidates differ, the number in FINDINGS of what each holds."""
    graphs = [set(map(tuple, candidate["directed"])) for candidate in candidates]
    held = {
        pair: np.array([(pair in graph) + 2 * (pair[::-1] in graph) for graph in graphs])
        for pair in combinations(sorted(candidates[0]["nodes"]), 2)
    }
    return {pair: links for pair, links in held.items() if links.min() < links.max()}


@dataclass
class Trial:
    """A drawn truth, and the answer that each pair would get, which every method then meets."""

    truth: int
    answers: np.ndarray


def entropy(chances: np.ndarray) -> np.ndarray:
    return -(chances * np.log(np.maximum(chances, 1e-300))).sum(-1)


class Game:
    def __init__(self, links: np.ndarray, belief: np.ndarray, reliability: float, price: float):
        self.belief, self.price = belief, price
        self.tables = answer_table(reliability)[links].transpose(0, 2, 1).copy()
        self.noise = entropy(answer_table(reliability))[links]

    def trials(self, count: int, seed: int) -> list[Trial]:
        random = np.random.default_rng(seed)
        truths = random.choice(len(self.belief), count, p=self.belief / self.belief.sum())
        bounds = self.tables[:, :2].cumsum(1)
        return [
            Trial(int(truth), (random.random((len(bounds), 1)) >= bounds[:, :, truth]).sum(1))
            for truth in truths
        ]

    def hear(self, belief: np.ndarray, pair: int, trial: Trial) -> np.ndarray:
        joint = belief * self.tables[pair, trial.answers[pair]]
        return joint / joint.sum()

    def ask_everything(self, trial: Trial) -> float:
        belief = self.belief
        for pair in range(len(self.tables)):
            belief = self.hear(belief, pair, trial)
        return self.price * len(self.tables) + 1 - belief.max()

    def look_one_step(self, trial: Trial) -> float:
        belief, asked = self.belief, np.zeros(len(self.tables), bool)
        while True:
            savings = np.where(asked, 0, (self.tables * belief).max(2).sum(1) - belief.max())
            if savings.max() <= self.price:
                return self.price * asked.sum() + 1 - belief.max()
            pair = int(savings.argmax())
            belief, asked[pair] = self.hear(belief, pair, trial), True

    def follow_information(self, trial: Trial, thresholds: np.ndarray) -> np.ndarray:
        """The cost of stopping once the best gain falls below each threshold, in nats."""
        belief, asked = self.belief, np.zeros(len(self.tables), bool)
        costs = np.full(len(thresholds), np.nan)
        while True:
            gains = np.where(asked, 0, entropy(self.tables @ belief) - self.noise @ belief)
            stopping = np.isnan(costs) & (gains.max() < thresholds)
            costs[stopping] = self.price * asked.sum() + 1 - belief.max()
            if not np.isnan(costs).any():
                return costs
            pair = int(gains.argmax())
            belief, asked[pair] = self.hear(belief, pair, trial), True

    def rivals(self, trials: list[Trial]) -> dict[str, np.ndarray]:
        """Each trial's cost. Information gain gets the threshold that suits these trials best."""
        thresholds = np.geomspace(1e-3, 1, 19)
        informed = np.array([self.follow_information(trial, thresholds) for trial in trials])
        return {
            "one step": np.array([self.look_one_step(trial) for trial in trials]),
            "information gain": informed[:, informed.mean(0).argmin()],
            "everything": np.array([self.ask_everything(trial) for trial in trials]),
        }
