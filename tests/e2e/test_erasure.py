"""What SQLite's secure_delete would leave in the file."""

import random
import re
import sqlite3
from contextlib import closing

import pytest


@pytest.mark.parametrize("page_size", [1024, 4096])
def test_the_sources_of_deleted_reports_are_on_no_page(daemon, page_size):
    """With this seed one stays on an inner page of a WITHOUT ROWID table."""
    daemon.stop()
    with closing(sqlite3.connect(daemon.db)) as db:
        db.executescript(f"PRAGMA journal_mode = DELETE; PRAGMA page_size = {page_size}; VACUUM")
    daemon.start()
    api, draw, sessions = daemon.api, random.Random(3), range(100)
    api.check = None
    api.post("/v1/candidate-sets?id=c", {"pog": {"undirected": [["A", "B"]]}})
    for session in sessions:
        api.post(f"/v1/sessions?id=s{session}", {"candidate_set": "c"})
    for turn in range(4):
        for session in sessions:
            sources = [f"who{session}x{turn}-{i}" + "." * draw.randrange(150) for i in range(10)]
            reports = [{"between": ["A", "B"], "finding": "unknown", "source": s} for s in sources]
            api.post(f"/v1/sessions/s{session}/evidence", reports)
    gone = draw.sample(sessions, 60)
    for session in gone:
        api.delete(f"/v1/sessions/s{session}")
    found = {int(each) for each in re.findall(rb"who(\d+)x", daemon.db.read_bytes())}
    assert found == set(sessions) - set(gone)
