"""Random reports, withdrawals, rows and restarts of a session, beside a model and a new session."""

import itertools
import math
import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.e2e.small_sessions import DAGS, ROWS, begin, posterior, report, scores

FINDINGS = ["absent", "forward", "backward", "present", "unknown"]
PAIRS = list(itertools.permutations("ABC", 2))


def chance(said, dag):
    (u, v), r = said["between"], said["reliability"]
    held = 1 if [u, v] in dag else 2 if [v, u] in dag else 0
    return {
        "absent": (r, 1 - r, 1 - r),
        "forward": ((1 - r) / 2, r * r, r * (1 - r)),
        "backward": ((1 - r) / 2, r * (1 - r), r * r),
        "present": (1 - r, r, r),
        "unknown": (1, 1, 1),
    }[said["finding"]][held]


def topic(said):
    return frozenset(said["between"]), said.get("source")


def meaning(said):
    """Equal for two reports of which one repeats the other."""
    finding, (u, v) = said["finding"], said["between"]
    arrow = {"forward": (u, v), "backward": (v, u)}.get(finding, finding)
    return arrow, finding == "unknown" or said["reliability"]


def standing(log):
    """A log has None in place of a withdrawn report."""
    return {topic(said): said for said in log if said}


def weights(log):
    return [math.prod(chance(said, dag) for said in standing(log).values()) for dag in DAGS]


def extended(log, reports):
    """The status of the reply, and the log after it."""
    longer = list(log)
    for said in reports:
        earlier = standing(longer).get(topic(said))
        if earlier and meaning(earlier) == meaning(said):
            continue
        if earlier and "source" not in said:
            return 409, log
        longer.append(said)
    return (200, longer) if any(weights(longer)) else (422, log)


def withdrawn(log, place):
    shorter = [*log[:place], None, *log[place + 1 :]]
    return (200, shorter) if any(weights(shorter)) else (409, log)


def random_report(rng):
    source = rng.choice([{}, {"source": "a"}, {"source": "a"}, {"source": "b"}])
    reliability = rng.choice([0.5, 0.7, 0.93, 1, 1])
    return report(rng.choice(PAIRS), rng.choice(FINDINGS), reliability=reliability, **source)


def conclusions(api, path):
    state = api.get(path)
    fields = ("rows", "posterior", "decision", "next", "pog", "edges")
    unmatched = sum("No candidate agrees" in warning for warning in state["warnings"])
    return [state[f] for f in fields], unmatched, api.get(f"{path}/questions")["questions"]


def ending(history):
    """The last point's posterior, in the set's order."""
    order = [candidate["candidate"] for candidate in history["candidates"]]
    return [history["points"][-1]["posterior"][order.index(i)] for i in range(len(DAGS))]


@pytest.mark.parametrize("seed", range(int(os.environ.get("POGD_HISTORIES", "2"))))
def test_a_session_depends_only_on_the_evidence_that_stands(api, daemon, seed):
    rng, live = random.Random(seed), daemon.api
    fields = {"sources": 2, "order": ["best", "ranked"][seed % 2]}
    rows, log = list(ROWS), []
    path, state = begin(live, **fields)
    for step in range(1, 61):
        status, luck, before = 200, rng.random(), (len(rows), log)
        if luck < 0.5 or not log:
            reports = [random_report(rng) for _ in range(rng.choice([1, 1, 3]))]
            reply = live.send("POST", f"{path}/evidence", reports)
            status, log = extended(log, reports)
        elif luck < 0.8:
            place = max(rng.randrange(len(log)), rng.randrange(len(log)))
            reply = live.send("DELETE", f"{path}/evidence/{place + 1}")
            status, log = withdrawn(log, place)
        elif luck < 0.96:
            rows.append({name: rng.choice("0000011111x") for name in "ABC"})
            reply = live.send("POST", f"{path}/observations", rows[-1])
        else:
            daemon.restart(signal.SIGKILL)
            reply = live.send("GET", path)
        assert reply.status == status
        former, state = state, live.get(path)
        assert state["version"] >= former["version"] + (before != (len(rows), log))
        assert state["reports"] == len(log)
        expected = posterior(scores(rows), weights(log))
        assert state["posterior"] == expected
        assert ending(live.get(f"{path}/history?top=5&points=1")) == expected
        if step % 10 == 0:
            fresh, _ = begin(api, rows, **fields)
            for said in reversed(standing(log).values()):
                api.post(f"{fresh}/evidence", said)
            assert conclusions(live, path) == conclusions(api, fresh)


def test_a_history_starts_again_when_a_variable_gains_a_state(daemon):
    """Each new state spoils one try at most, and there are fewer of them than tries."""
    rows, news = ROWS * 50, [{"A": f"new{i}", "B": "0", "C": "1"} for i in range(9)]
    path, _ = begin(daemon.api, rows)

    def replay_until_all_are_in(_):
        client, histories = daemon.client(), []
        client.check = None  # or it would seldom be waiting for the daemon
        with closing(client.connection):
            while not histories or histories[-1]["points"][-1]["rows"] < len(rows + news):
                histories.append(client.get(f"{path}/history?top=5&points=500"))
        return histories

    with ThreadPoolExecutor(4) as pool:
        readers = pool.map(replay_until_all_are_in, range(4))
        for row in news:
            daemon.api.post(f"{path}/observations", row)
    for history in itertools.chain(*readers):
        assert ending(history) == posterior(scores((rows + news)[: history["points"][-1]["rows"]]))
