"""What the policy's questions cost, beside other ways to ask, and how fast it answers."""

import importlib
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from bench.figures import draw_costs
from bench.rivals import FINDINGS, Game, Trial, disputed_links
from harness.client import Client
from harness.daemon import Daemon
from harness.networks import Network, load_network
from harness.report import Target, arguments, duration, print_table, print_targets

PRICE = 0.01
RELIABILITIES = (0.8, 0.9, 0.99, 1.0)
SEED = 7100


class Case:
    """A candidate set, and the rows that weigh it and rank its pairs."""

    def __init__(self, api: Client, name: str, dataset: str, recipe: Any) -> None:
        made = api.post("/v1/candidate-sets", recipe)
        self.api, self.name, self.candidates = api, name, made["candidates"]
        self.fields = {"dataset": dataset, "candidate_set": made["id"], "evaluation_cost": PRICE}
        page = made
        while page.get("next"):
            page = api.get(f"/v1/candidate-sets/{made['id']}?after={page['next']}")
            self.candidates += page["candidates"]
        self.links = disputed_links(self.candidates)
        self.numbers = {pair: number for number, pair in enumerate(self.links)}

    def game(self, reliability: float) -> tuple[Game, Any]:
        state = self.api.post("/v1/sessions", self.fields | {"reliability": reliability})
        links = np.array(list(self.links.values()))
        return Game(links, np.array(state["posterior"]), reliability, PRICE), state["next"]


def upload(api: Client, network: Network, rows: int, seed: int) -> str:
    return str(api.post("/v1/datasets", network.sample(rows, seed).csv())["id"])


def class_case(api: Client, name: str, network: Network) -> Case:
    pog = api.post("/v1/graphs/pog", {"graph": network.graph})
    return Case(api, f"{name}'s class", upload(api, network, 2000, SEED), pog)


def generated_case(api: Client, network: Network, count: int) -> Case:
    dataset = upload(api, network, 500, SEED)
    return Case(
        api, "generated from 500 rows of child", dataset, {"dataset": dataset, "count": count}
    )


@dataclass
class Play:
    cost: float = 0
    seconds: list[float] = field(default_factory=list)  # of each answer
    until_likely: int = 0  # the questions until the decision had probability 0.8, or the end
    right_then: bool = False


def play(case: Case, settings: dict[str, Any], trial: Trial) -> Play:
    """The cost is the questions' price plus the expected loss at the end."""
    state = case.api.post("/v1/sessions", case.fields | settings)
    result, likely = Play(), False
    while True:
        decision = state["decision"]
        if not likely:
            likely = decision["expected_loss"] <= 0.2
            result.until_likely = len(result.seconds)
            result.right_then = decision["candidate"] == trial.truth
        if state["next"]["action"] != "ask":
            result.cost = PRICE * len(result.seconds) + decision["expected_loss"]
            return result
        pair = tuple(sorted(state["next"]["between"]))
        report = {"between": pair, "finding": FINDINGS[trial.answers[case.numbers[pair]]]}
        reply = case.api.ok("POST", f"/v1/sessions/{state['id']}/evidence", report)
        result.seconds.append(reply.seconds)
        state = reply.body


def noise(values: np.ndarray) -> float:
    """Three standard errors of the mean, since many comparisons are made at once."""
    return float(3 * values.std(ddof=1) / len(values) ** 0.5)


class Contest:
    """Every way to ask, on the same drawn truths and answers."""

    def __init__(self, case: Case, reliability: float, runs: int) -> None:
        game, self.promise = case.game(reliability)
        trials = game.trials(runs, SEED)
        self.case, self.reliability = case, reliability
        self.plays = {
            order: [play(case, {"reliability": reliability, "order": order}, t) for t in trials]
            for order in ("best", "ranked")
        }
        self.paid, ranked = (np.array([p.cost for p in plays]) for plays in self.plays.values())
        self.rivals = {"ranked": ranked} | game.rivals(trials)

    def keeps_promise(self) -> bool:
        promised, slack = self.promise["expected_cost"], noise(self.paid) + 1e-9
        return bool(0.9 * promised - slack <= self.paid.mean() <= promised + slack)

    def beats_rivals(self) -> bool:
        gaps = [self.paid - costs for costs in self.rivals.values()]
        return all(gap.mean() <= noise(gap) + 1e-9 for gap in gaps)

    def means(self) -> dict[str, float]:
        return {way: costs.mean() for way, costs in ({"pogd": self.paid} | self.rivals).items()}

    def row(self) -> list[object]:
        return [
            f"{self.case.name} ({len(self.case.candidates)} DAGs, {len(self.case.links)} pairs)",
            self.reliability,
            f"{self.promise['lower_bound']:.3f}",
            f"{self.promise['expected_cost']:.3f}",
            f"{self.paid.mean():.3f} ± {noise(self.paid):.3f}",
            f"{self.paid.mean() / self.promise['expected_cost']:.0%}",
            *(f"{costs.mean():.3f}" for costs in self.rivals.values()),
        ]


def cost_targets(contests: list[Contest]) -> Iterator[Target]:
    header = ["candidates", "reliability", "bound", "promised", "paid", "share"]
    title = f"Cost of questions and decision, mean of {len(contests[0].paid)} ± 3 standard errors"
    print_table(title, [*header, *contests[0].rivals], (contest.row() for contest in contests))
    for what, target, passed in [
        ("cost paid", "90 to 100% of the promise", sum(c.keeps_promise() for c in contests)),
        ("cost paid", "no higher than any rival's", sum(c.beats_rivals() for c in contests)),
    ]:
        result = f"in {passed} of {len(contests)} cases"
        yield what, f"{target}, within noise", result, passed == len(contests)


def sachs_targets(contests: dict[float, Contest]) -> Iterator[Target]:
    usual = contests[0.9]
    promised, everything = usual.promise["expected_cost"], usual.rivals["everything"].mean()
    yield (
        "Sachs's class at reliability 0.9",
        "asks, and costs no more than asking everything",
        f"{usual.promise['action']}s; promised {promised:.3f}, paid {usual.paid.mean():.3f} "
        f"against {everything:.3f}",
        usual.promise["action"] == "ask" and usual.paid.mean() <= everything,
    )
    plays = contests[0.99].plays.values()
    best, ranked = (mean(p.until_likely for p in some) for some in plays)
    right, right_ranked = (mean(p.right_then for p in some) for some in plays)
    yield (
        "questions on Sachs's class at 0.99 until the decision has probability 0.8",
        "a third fewer than ranked; the aim is half",
        f"{best:.1f} (right in {right:.0%}) against {ranked:.1f} ({right_ranked:.0%}): "
        f"{1 - best / max(ranked, 1):.0%} fewer",
        best <= ranked * 2 / 3 and right >= 0.8,
    )


@dataclass
class Endgame:
    """The answer that leaves seven questions open."""

    state: Any
    pairs: list[tuple[str, ...]]
    seconds: float
    cpu_seconds: float  # of the whole daemon: HTTP, the commit and the reply as well


def reach_endgame(daemon: Daemon, case: Case, settings: dict[str, Any], seed: int) -> Endgame:
    links = np.array(list(case.links.values()))
    game = Game(links, np.ones(links.shape[1]), settings["reliability"], PRICE)
    answers, pairs = game.trials(1, seed)[0].answers, list(case.links)
    closed = np.random.default_rng(seed).permutation(len(pairs))[7:]
    reports = [{"between": pairs[k], "finding": FINDINGS[answers[k]]} for k in closed]
    fields = {"candidate_set": case.fields["candidate_set"], "evaluation_cost": PRICE}
    path = f"/v1/sessions/{case.api.post('/v1/sessions', fields | settings)['id']}/evidence"
    if reports[1:]:
        case.api.post(path, reports[1:])
    before = daemon.cpu_seconds()
    reply = case.api.ok("POST", path, reports[0])
    time.sleep(0.002)  # a thread's time is booked when it sleeps
    left = [pair for k, pair in enumerate(pairs) if k not in closed]
    return Endgame(reply.body, left, reply.seconds, daemon.cpu_seconds() - before)


def reference_targets(folder: Path, daemon: Daemon, cases: list[Case]) -> Iterator[Target]:
    sys.path.insert(0, str(folder))
    reference = importlib.import_module("questions")
    rows, errors, speeds = [], [], []
    for case in (case for case in cases if len(case.links) > 7):
        graphs = [set(map(tuple, candidate["directed"])) for candidate in case.candidates]
        for order, reliability in [("best", 0.8), ("best", 0.9), ("ranked", 0.9)]:
            settings = {"order": order, "reliability": reliability}
            ends = [reach_endgame(daemon, case, settings, SEED + n) for n in range(9)]
            tables = [reference.likelihoods(graphs, pair, reliability) for pair in ends[0].pairs]
            belief, loss = np.array(ends[0].state["posterior"]), 1 - np.eye(len(graphs))
            began = time.thread_time()
            optimum, _ = reference.expected_cost(belief, tables, PRICE, loss, order)
            theirs = time.thread_time() - began
            ours = [median(e.cpu_seconds for e in ends), median(e.seconds for e in ends)]
            errors.append(abs(ends[0].state["next"]["expected_cost"] - optimum))
            speeds += [[theirs / seconds for seconds in ours]] * (order == "best")
            figures = [f"{optimum:.6f}", f"{errors[-1]:.0e}", *map(duration, [theirs, *ours])]
            rows.append([case.name, order, reliability, *figures])
    header = ["candidates", "order", "reliability", "optimum", "error", "reference, CPU"]
    title = "Seven open questions (pogd: a whole answer, with its commit)"
    print_table(title, [*header, "pogd, CPU", "pogd, elapsed"], rows)
    what = "seven open questions"
    yield what, "within 1e-9 of the reference", f"{max(errors):.0e}", max(errors) <= 1e-9
    if speeds:
        by_cpu, by_clock = np.exp(np.log(speeds).mean(0))
        result = f"{by_cpu:.0f}x by CPU time, {by_clock:.0f}x by elapsed time"
        yield f"{what}, in order best", "1,000x its speed", result, by_cpu >= 1000


def first_policy_target(api: Client, case: Case, alarm: Network) -> Iterator[Target]:
    learning = median(
        api.ok("POST", "/v1/learn", {"dataset": upload(api, alarm, 20000, SEED + n)}).seconds
        for n in range(3)
    )
    for number, path in enumerate(["/v1/sessions", "/v1/policies"]):
        # A price that has not been used makes each a miss.
        prices = [PRICE + 1e-6 * (1 + n + 5 * number) for n in range(5)]
        replies = [api.ok("POST", path, case.fields | {"evaluation_cost": p}) for p in prices]
        assert not any(reply.body.get("policy", reply.body)["cached"] for reply in replies)
        seconds = median(reply.seconds for reply in replies)
        yield (
            f"a first policy for {len(case.candidates)} candidates, by {path}",
            "less than auto on 20,000 rows of Alarm",
            f"{duration(seconds)} against {duration(learning)}",
            seconds < learning,
        )


def answer_targets(contests: list[Contest], child: Network, case: Case) -> Iterator[Target]:
    api, sample = case.api, child.sample(300, SEED + 1)
    state = api.post("/v1/sessions", case.fields | {"dataset": upload(api, child, 2000, SEED)})
    path = f"/v1/sessions/{state['id']}/observations"
    plain = median(api.ok("POST", path, sample.row(n)).seconds for n in range(300))
    for name in dict.fromkeys(contest.case.name for contest in contests):
        plays = [p for c in contests if c.case.name == name for p in c.plays["best"]]
        times = [seconds for p in plays for seconds in p.seconds] or [0.0]
        yield (
            f"an answer and the next question: {name}",
            f"at most 10x an observation on {case.name} ({duration(plain)})",
            f"mean {duration(mean(times))}, {mean(times) / plain:.1f}x; "
            f"95th percentile {duration(float(np.quantile(times, 0.95)))}",
            mean(times) <= 10 * plain,
        )


def main() -> None:
    parser = arguments(__doc__, "bench-policy.svg")
    parser.add_argument("--reference", type=Path, help="a folder with an exact questions.py")
    parser.add_argument("--full", action="store_true", help="400 runs a case, not 50")
    options = parser.parse_args()
    names = ("sachs", "child", "insurance", "alarm")
    networks = {name: load_network(options.networks, name) for name in names}
    runs, count = (2, 10) if options.quick else (400 if options.full else 50, 1000)
    targets: list[Target] = []
    with Daemon() as daemon:
        api = daemon.api
        classes = [class_case(api, name, networks[name]) for name in names[:3]]
        generated = generated_case(api, networks["child"], count)
        if options.reference:
            targets += reference_targets(options.reference, daemon, classes)
        targets += first_policy_target(api, generated, networks["alarm"])
        contests = [
            Contest(case, reliability, runs)
            for case in [*classes, generated]
            for reliability in RELIABILITIES
        ]
        targets += cost_targets(contests)
        targets += sachs_targets({c.reliability: c for c in contests if c.case is classes[0]})
        targets += answer_targets(contests, networks["child"], classes[1])
    print_targets(targets)
    if options.figures:
        costs: dict[str, dict[float, dict[str, float]]] = {}
        for contest in contests:
            costs.setdefault(contest.case.name, {})[contest.reliability] = contest.means()
        draw_costs(costs, options.figures)


if __name__ == "__main__":
    main()
