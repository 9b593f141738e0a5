"""Sessions on three variables, and their scores worked out from the definitions."""

import math
from collections import Counter

from pytest import approx

CHAIN = [["A", "B"], ["B", "C"]]
BACK = [["B", "A"], ["C", "B"]]
FORK = [["B", "A"], ["B", "C"]]
COLLIDER = [["A", "B"], ["C", "B"]]
DAGS = [CHAIN, BACK, FORK, COLLIDER, [["A", "B"]]]
ROWS = [
    dict(zip("ABC", cells, strict=True))
    for cells in "000 000 001 011 111 111 110 100 000 111 011 111 000 010".split()
]


def family_score(rows, child, parents, kind, ess):
    states = {name: len({row[name] for row in rows}) for name in "ABC"}
    q, r = math.prod(states[p] for p in parents), states[child]
    given = Counter(tuple(row[p] for p in parents) for row in rows)
    cells = Counter((tuple(row[p] for p in parents), row[child]) for row in rows)
    if kind == "bic":
        fit = sum(n * math.log(n / given[key]) for (key, _), n in cells.items())
        return fit - math.log(len(rows)) * q * (r - 1) / 2
    rising = lambda a, n: math.lgamma(a + n) - math.lgamma(a)  # noqa: E731
    return sum(rising(ess / q / r, n) for n in cells.values()) - sum(
        rising(ess / q, n) for n in given.values()
    )


def scores(rows, kind="bdeu", ess=1):
    return [
        sum(family_score(rows, v, [p for p, c in dag if c == v], kind, ess) for v in "ABC")
        for dag in DAGS
    ]


def posterior(logs, weights=None):
    weights = weights or [1] * len(logs)
    terms = [w * math.exp(x - max(logs)) for x, w in zip(logs, weights, strict=True)]
    return approx([term / sum(terms) for term in terms], abs=1e-10)


def make_set(api, dags=DAGS, priors=None):
    priors = priors or [1] * len(dags)
    candidates = [{"directed": dag, "prior": p} for dag, p in zip(dags, priors, strict=True)]
    return api.post("/v1/candidate-sets", {"candidates": candidates})["id"]


def begin(api, rows=ROWS, dags=DAGS, priors=None, **fields):
    if rows is not None:
        fields["dataset"] = api.post("/v1/datasets", {"rows": rows})["id"]
    state = api.post("/v1/sessions", {"candidate_set": make_set(api, dags, priors), **fields})
    return f"/v1/sessions/{state['id']}", state


def report(pair, finding, **more):
    return {"between": list(pair), "finding": finding, **more}
