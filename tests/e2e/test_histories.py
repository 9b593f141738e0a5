"""Random histories of one dataset, beside a model. POGD_HISTORIES sets how many."""

import math
import os
import random
import re
import signal
from bisect import bisect_right
from collections import Counter

import pytest

HISTORIES = int(os.environ.get("POGD_HISTORIES", "2"))
PATH = "/v1/datasets/d"
COLUMNS = ["no", "n", "dose", "level", "word", "note"]
VARIABLES = ["dose", "level", "word"]
RIVALS = [[["dose", "word"]], [["level", "word"]], [["dose", "word"], ["level", "word"]]]
PATCHES = [
    {"variables": [{"name": "dose", "bins": 3}]},
    {"variables": [{"name": "dose", "role": "number"}]},
    {"variables": [{"name": "dose", "cuts": [40, 55.5]}]},
    {"variables": [{"name": "level", "role": "category"}]},
    {"variables": [{"name": "n", "role": "ignore"}]},
    {"variables": [{"name": "n", "role": "weight"}]},
    {"missing": ["NA", "?"]},
]


class History:
    """`events` holds each patch, and each batch as its list of rows, as corrected since."""

    def __init__(self, api, seed):
        self.api, self.draw = api, random.Random(seed)
        self.sizes = [1, 1, 1, 3, 20, 150, 300] + [4500] * (seed % 3 == 2)  # past one chunk
        self.events, self.batches, self.notes = [], {}, 0
        roles = {"no": "key", "n": "weight", "dose": "number", "note": "ignore"}
        self.declared = [{"name": name, "role": roles.get(name, "auto")} for name in COLUMNS]
        api.post("/v1/datasets?id=d", {"variables": self.declared})
        self.append(130)

    def rows(self):
        return [row for batch in self.batches.values() for row in batch]

    def spell(self, number):
        return self.draw.choice([f"{number}", f"{number:.4f}", f"{number}e0", f"+{number}"])

    def make_row(self):
        draw, self.notes = self.draw, self.notes + 1
        cells = {
            "dose": self.spell(round(draw.uniform(1, 99), 3)),
            "level": self.spell(draw.randrange(3) if draw.random() < 0.99 else draw.randrange(9)),
            "word": draw.choice(["yes", "yes", "Yes", "no", "no", f"rare{draw.randrange(3)}"]),
        }
        if draw.random() < 0.1:
            cells[draw.choice(VARIABLES)] = draw.choice(["", "NA"])
        weight = self.spell(draw.choice([0, 1, 1, 1, 2, 7]))
        return {"no": f"k{self.notes}", "n": weight, **cells, "note": f"<{self.notes}>"}

    def append(self, size=None):
        rows = [self.make_row() for _ in range(size or self.draw.choice(self.sizes))]
        body = self.draw.choice([rows, as_csv(rows)])
        self.batches[self.api.post(f"{PATH}/rows", body)["batch"]] = rows
        self.events.append(rows)

    def pick(self):
        """Often a row with a blank, whose weight shows in the report."""
        batch = self.draw.choice([rows for rows in self.batches.values() if rows])
        odds = [9 if {"", "NA"} & {*row.values()} else 1 for row in batch]
        return batch, self.draw.choices(range(len(batch)), odds)[0]

    def replace(self):
        batch, at = self.pick()
        kept = ["no", *self.draw.sample(COLUMNS, 2)]
        batch[at] = self.make_row() | {name: batch[at][name] for name in kept}
        self.api.ok("PUT", f"{PATH}/rows/{batch[at]['no']}", batch[at])

    def delete(self):
        batch, at = self.pick()
        self.api.delete(f"{PATH}/rows/{batch.pop(at)['no']}")

    def withdraw(self):
        number = self.draw.choice([number for number, rows in self.batches.items() if rows])
        if len(self.rows()) - len(self.batches[number]) > 100:
            self.api.delete(f"{PATH}/batches/{number}")
            self.batches[number].clear()

    def patch(self):
        self.events.append(self.draw.choice(PATCHES))
        self.api.ok("PATCH", PATH, self.events[-1])

    def replay(self):
        """A dataset that never held the old values."""
        path = "/v1/datasets/" + self.api.post("/v1/datasets", {"variables": self.declared})["id"]
        for event in filter(None, self.events):
            if isinstance(event, dict):
                self.api.ok("PATCH", path, event)
            else:
                self.api.post(f"{path}/rows", as_csv(event))
        return self.api.get(path)


def as_csv(rows):
    return "".join(",".join(cells) + "\n" for cells in [COLUMNS, *(row.values() for row in rows)])


def count_cases(rows, report):
    """The weight of each (dose, level, word), with None for a blank."""
    weighted = report["n"]["role"] == "weight"
    readers = [lambda text: bisect_right(report["dose"]["cuts"], float(text)), float, str.lower]
    cases = Counter()
    for row in rows:
        texts = zip(readers, (row[name] for name in VARIABLES), strict=True)
        case = tuple(None if text in ("", "NA") else read(text) for read, text in texts)
        cases[case] += int(float(row["n"])) if weighted else 1
    return +cases


def bdeu_term(cases, sizes, variables):
    counts = Counter()
    for case, weight in cases.items():
        counts[tuple(case[at] for at in variables)] += weight
    prior = 1 / math.prod(sizes[at] for at in variables)
    return sum(math.lgamma(prior + count) - math.lgamma(prior) for count in counts.values())


def check_counts(api, rows):
    dataset = api.get(PATH)
    report = {variable["name"]: variable for variable in dataset["variables"]}
    cases = count_cases(rows, report)
    assert (dataset["rows"], dataset["total_weight"]) == (len(rows), cases.total())
    for at, name in enumerate(VARIABLES):
        assert report[name]["missing"] == sum(n for case, n in cases.items() if case[at] is None)
    assert {float(state) for state in report["level"]["states"]} == {c[1] for c in cases} - {None}
    assert {state.lower() for state in report["word"]["states"]} == {c[2] for c in cases} - {None}
    # A session of two candidates compares them on the rows that have both of their variables.
    sizes = [len(report[name]["states"]) for name in VARIABLES]
    whole = {case: n for case, n in cases.items() if None not in (case[0], case[2])}
    terms = [bdeu_term(whole, sizes, variables) for variables in ([0, 2], [0], [2], [])]
    edge, none = api.get("/v1/sessions/pair")["posterior"]
    odds = terms[0] - terms[1] - terms[2] + terms[3]
    assert math.log(edge / none) == pytest.approx(odds, abs=1e-5)


def check(daemon, history):
    api, rows = daemon.api, history.rows()
    assert api.get(f"{PATH}/rows") == as_csv(rows)
    listed = api.get(f"{PATH}/batches?limit=1000")["items"]
    sizes = {number: len(batch) for number, batch in history.batches.items() if batch}
    assert {batch["batch"]: batch["rows"] for batch in listed} == sizes
    check_counts(api, rows)
    clean = history.replay()
    assert api.get(PATH)["variables"] == clean["variables"]
    graph = {"graph": {"directed": RIVALS[2]}}
    scores = [api.post("/v1/graphs/score", graph | {"dataset": id}) for id in ("d", clean["id"])]
    assert scores[0]["score"] == scores[1]["score"]
    session = api.post("/v1/sessions", {"candidate_set": "rivals", "dataset": clean["id"]})
    assert api.get("/v1/sessions/rivals")["posterior"] == session["posterior"]
    api.delete(f"/v1/sessions/{session['id']}")
    api.delete(f"/v1/datasets/{clean['id']}")


def check_erasure(daemon, history):
    stored = b"".join(file.read_bytes() for file in daemon.db.parent.glob("pogd.db*"))
    found = {note.decode() for note in re.findall(rb"<\d+>", stored)}
    assert found
    assert found <= {row["note"] for row in history.rows()}


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_a_history_leaves_what_its_remaining_rows_would(daemon, seed):
    api = daemon.api
    api.check = None
    history = History(api, seed)
    for id, graphs in {"pair": [RIVALS[0], []], "rivals": RIVALS}.items():
        candidates = [{"nodes": VARIABLES, "directed": graph} for graph in graphs]
        api.post(f"/v1/candidate-sets?id={id}", {"candidates": candidates})
        api.post(f"/v1/sessions?id={id}", {"candidate_set": id, "dataset": "d"})
    steps = [history.append, history.replace, history.delete] * 3
    steps += [history.withdraw, history.patch]
    for turn in range(4):
        for step in history.draw.choices(steps, k=15):
            step()
            check_counts(api, history.rows())
        check_erasure(daemon, history)
        if turn % 2:
            daemon.restart(signal.SIGKILL)
        check(daemon, history)
