"""The counting kernels and the searches built on them, through the daemon."""

from collections import Counter

import pytest

from harness.networks import random_network

REQUESTS = [
    {"algorithm": "hc", "score": "bdeu"},
    {"algorithm": "tabu", "score": "k2"},
    {"algorithm": "chow_liu"},
    {"algorithm": "hc", "bootstrap": 4, "seed": 3},
]


def learn_all(api, csv, options=""):
    dataset = api.post(f"/v1/datasets{options}", csv)["id"]
    replies = [api.post("/v1/learn", {"dataset": dataset, **request}) for request in REQUESTS]
    assert all(reply["dag"]["directed"] for reply in replies)
    return [{**reply, "seconds": 0} for reply in replies]


@pytest.mark.parametrize(("variables", "rows"), [(60, 3_000), (12, 70_000)])
def test_every_cpu_level_and_thread_count_gives_the_same_replies(start, variables, rows):
    csv = random_network(variables, seed=1).sample(rows, seed=2).csv()
    plain = start("--cpu", "plain", "--threads", "1")
    best = start("--threads", "3")
    assert learn_all(plain.api, csv) == learn_all(best.api, csv)


def test_grouped_rows_give_the_replies_of_the_rows_themselves(api):
    csv = random_network(7, seed=3).sample(5_000, seed=4).csv()
    header, *lines = csv.decode().splitlines()
    grouped = [f"{header},n", *(f"{line},{count}" for line, count in Counter(lines).items()), ""]
    assert learn_all(api, csv) == learn_all(api, "\n".join(grouped).encode(), "?weight=n")
