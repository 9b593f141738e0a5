"""How many errors `auto` makes under each score, which is how its default was chosen.

A cell is the SHD, summed over the seeds: the pairs on which the result's class differs from the
truth's.
"""

import statistics
from argparse import Namespace
from collections.abc import Iterator

from bench.learn_runs import Bench, Case, arcs_of
from harness.client import Client
from harness.daemon import Daemon
from harness.report import arguments, duration, print_table

SCORES = ["adaptive", "bic", "bdeu", "k2", "aic", "qnml"]
NETWORKS = ["asia", "sachs", "child", "insurance", "alarm", "hepar2", "random20", "random50"]
USUAL = [Case(name, rows) for name in NETWORKS for rows in (1_000, 5_000)]
FULL = [
    *(Case(name, rows) for name in NETWORKS for rows in (500, 1_000, 5_000, 20_000, 100_000)),
    *(Case(name, rows) for name in ("andes", "munin1", "pigs") for rows in (1_000, 5_000)),
]


def measure(api: Client, case: Case, seed: int, options: Namespace) -> Iterator[tuple[int, float]]:
    """The errors and the time of each score."""
    network = case.load(options.networks, seed)
    bench = Bench(api, network, network.sample(case.rows, seed).csv())
    dataset = api.post("/v1/datasets?missing=,&case=keep", bench.csv)["id"]
    for score in SCORES:
        reply = api.ok("POST", "/v1/learn", {"dataset": dataset, "score": score})
        yield bench.judged(reply.seconds, arcs_of(reply.body["pog"]), None).shd, reply.seconds
    api.delete(f"/v1/datasets/{dataset}")


def rows_of(api: Client, options: Namespace) -> Iterator[list[object]]:
    errors, seconds = [], []
    for case in USUAL[:1] if options.quick else FULL if options.full else USUAL:
        seeds = range(options.seed, options.seed + options.seeds)
        by_score = list(zip(*(list(measure(api, case, s, options)) for s in seeds), strict=True))
        errors.append([sum(shd for shd, _ in runs) for runs in by_score])
        seconds.append([sum(time for _, time in runs) for runs in by_score])
        yield [case, *errors[-1]]
    yield ["**total**", *map(sum, zip(*errors, strict=True))]
    # Large networks rule the total. This weighs each case alike, and the 1 allows for no errors.
    columns = zip(*errors, strict=True)
    means = (statistics.geometric_mean(shd + 1 for shd in column) - 1 for column in columns)
    yield ["**geometric mean**", *(f"{mean:.1f}" for mean in means)]
    yield ["**time**", *(duration(sum(column)) for column in zip(*seconds, strict=True))]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--full", action="store_true", help="more sizes, and large networks")
    parser.add_argument("--seed", type=int, default=7001, help="the first seed")
    parser.add_argument("--seeds", type=int, default=3, help="samples of each case")
    options = parser.parse_args()
    with Daemon() as daemon:
        print_table("`auto` by score", ["network, rows", *SCORES], rows_of(daemon.api, options))


if __name__ == "__main__":
    main()
