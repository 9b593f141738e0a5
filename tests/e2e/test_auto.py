"""`auto`, `exact` and the adaptive score, through POST /v1/learn."""

import numpy as np
import pytest

from harness.networks import Sample, random_network

NETWORK = random_network(12, seed=2)
SAMPLE = NETWORK.sample(1000, seed=2)


def upload(api, sample):
    return api.post("/v1/datasets", sample.csv())["id"]


@pytest.fixture(scope="module")
def dataset(api):
    return upload(api, SAMPLE)


def test_the_default_score_is_adaptive_and_can_be_checked(api, dataset):
    learned = api.post("/v1/learn", {"dataset": dataset})
    assert learned["score_name"] == "adaptive"

    def score(graph):
        request = {"dataset": dataset, "graph": graph, "score": "adaptive"}
        return api.post("/v1/graphs/score", request)["score"]

    assert learned["score"] == score(learned["dag"]) >= score(NETWORK.graph)


@pytest.mark.parametrize("score", ["bic", "bdeu", "k2", "qnml", "adaptive"])
def test_auto_reaches_the_proven_optimum(api, dataset, score):
    request = {"dataset": dataset, "score": score, "max_parents": 4}
    best = api.post("/v1/learn", {**request, "algorithm": "exact"})["score"]
    assert api.post("/v1/learn", request)["score"] == best
    assert api.post("/v1/learn", {**request, "algorithm": "hc"})["score"] <= best


def test_an_xor_among_noise_is_a_collider(api):
    coins = np.random.default_rng(1).integers(2, size=(30, 1000))
    coins[29] = coins[7] ^ coins[18]
    columns = {f"X{i:02}": cells for i, cells in enumerate(coins)}
    dataset = upload(api, Sample(dict.fromkeys(columns, ["no", "yes"]), columns))
    pog = api.post("/v1/learn", {"dataset": dataset})["pog"]
    (first, child), (second, same_child) = pog["directed"]
    assert child == same_child
    assert {first, second, child} == {"X07", "X18", "X29"}


def test_exact_refuses_what_would_not_fit(start):
    api = start("--memory", "64").api
    for variables, words in (27, "at most 26 variables"), (24, "memory limit is 64 MiB"):
        columns = {f"X{i}": np.array([0, 1, i % 2]) for i in range(variables)}
        dataset = upload(api, Sample(dict.fromkeys(columns, ["no", "yes"]), columns))
        reply = api.send("POST", "/v1/learn", {"dataset": dataset, "algorithm": "exact"})
        assert reply.status == 422
        assert words in reply.body["detail"]


def test_a_score_with_missing_cells_is_that_of_the_graph_tool(api):
    dataset = upload(api, SAMPLE.blanked(0.2, seed=1))
    learned = api.post("/v1/learn", {"dataset": dataset})
    assert (learned["missing_cells"], learned["rows_used"]) == ("structural_em", 1000)
    request = {"dataset": dataset, "graph": learned["dag"], "score": "adaptive"}
    assert api.post("/v1/graphs/score", request)["score"] == learned["score"]


def test_an_xor_too_weak_for_a_sample_is_found_on_all_rows(api):
    """It agrees in 51 rows of 100: 3 nats on 16,384 rows, and 100 on these 500,000."""
    lines = [
        f"{a},{b},{c},{63_750 if c == a ^ b else 61_250}"
        for a in (0, 1)
        for b in (0, 1)
        for c in (0, 1)
    ]
    dataset = api.post("/v1/datasets?weight=n", "\n".join(["A,B,C,n", *lines]))["id"]
    pog = api.post("/v1/learn", {"dataset": dataset})["pog"]
    (_, child), (_, same_child) = pog["directed"]
    assert child == same_child
