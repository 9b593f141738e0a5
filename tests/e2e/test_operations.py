"""Starting, stopping, backing up."""

import signal
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from harness.client import wait_until
from harness.daemon import BINARY, ROOT

TABLE = "A,B\nyes,no\nno,yes\n"
MIGRATIONS = sorted((ROOT / "migrations").glob("*.sql"))


def run(*flags, folder=None):
    command = [BINARY, "--listen", "127.0.0.1:0", *flags]
    return subprocess.run(command, capture_output=True, text=True, timeout=30, cwd=folder)


def test_help_and_the_man_page_name_the_same_flags():
    flags = {word for word in run("--help").stdout.split() if word.startswith("--")}
    manual = (ROOT / "docs/pogd.1").read_text().replace("\\-", "-")
    assert len(flags) > 10 and all(flag in manual for flag in flags)
    assert f"version: {run('--version').stdout.split()[1]}\n" in (ROOT / "openapi.yaml").read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--threads", "0"], "--threads"),
        (["--listen", "8080"], "HOST:PORT"),
        (["--cpu", "fast"], "plain"),
        (["--tls-key", "key"], "--tls-cert"),
        (["--allow-origins", "*"], '"*"'),
        (["--allow-origins", "https://a.example,https://b.example/"], '"https://b.example/"'),
        (["--nonsense"], "--help"),
    ],
)
def test_a_bad_flag_is_named(flags, words):
    result = run(*flags)
    assert result.returncode == 2 and words in result.stderr


def test_a_flag_beats_its_variable(start):
    daemon = start("--cpu", "plain", env={"POGD_THREADS": "3", "POGD_CPU": "nonsense"})
    assert '"cpu":"plain","threads":3' in daemon.log.read_text()


def test_a_second_daemon_is_refused(daemon, tmp_path):
    assert "Another pogd" in run("--db", daemon.db).stderr
    taken = daemon.url.removeprefix("http://")
    assert "already in use" in run("--db", tmp_path / "db", "--listen", taken).stderr
    assert daemon.api.post("/v1/datasets", TABLE)["rows"] == 2


def test_a_newer_or_foreign_file_is_refused_untouched(daemon, tmp_path):
    daemon.stop()
    foreign, text = tmp_path / "foreign.db", tmp_path / "table.csv"
    text.write_text(TABLE * 100)
    for path, sql in [(daemon.db, "PRAGMA user_version = 999"), (foreign, "CREATE TABLE t (x)")]:
        with closing(sqlite3.connect(path)) as db:
            db.execute(sql)
    for path, words in [
        (daemon.db, "newer"),
        (foreign, "another program"),
        (text, "not a database"),
    ]:
        before = path.read_bytes()
        result = run("--db", path)
        assert result.returncode == 1 and words in result.stderr
        assert path.read_bytes() == before


def test_sigterm_ends_streams_and_uploads_cleanly(daemon):
    api = daemon.api
    api.post("/v1/datasets?id=d", TABLE)
    api.post("/v1/sessions?id=s", {"dataset": "d"})
    upload = api.connect()
    upload.request("POST", "/v1/datasets/d/rows", TABLE * 100_000, {"Content-Length": "9999999"})
    with api.events("/v1/sessions/s/events") as events:
        next(events)
        daemon.stop(signal.SIGTERM)
        list(events)
    assert [path.name for path in daemon.db.parent.glob("pogd.db*")] == ["pogd.db"]
    daemon.start()
    assert api.get("/v1/datasets/d")["rows"] == 2


def test_a_hangup_does_not_cut_a_stop_short(daemon):
    daemon.api.post("/v1/datasets?id=d", "A,B\n" + f"{'a' * 200},{'b' * 200}\n" * 30_000)
    with closing(daemon.api.connect()) as download:
        download.request("GET", "/v1/datasets/d/rows")
        with download.getresponse():
            daemon.process.terminate()
            wait_until(lambda: "stopping" in daemon.log.read_text())
            daemon.process.send_signal(signal.SIGHUP)
    assert daemon.process.wait(30) == 0


@pytest.mark.parametrize("name", ["file:copy.db", ":memory:"])
def test_a_backup_goes_to_the_named_file_whatever_sqlite_makes_of_the_name(daemon, tmp_path, name):
    assert run("--db", daemon.db, "--backup", name, folder=tmp_path).returncode == 0
    assert [file.name for file in tmp_path.iterdir()] == [name]
    assert (tmp_path / name).read_bytes().startswith(b"SQLite format 3")


def test_a_backup_under_load_restores(daemon, tmp_path):
    api, copy, finished = daemon.api, tmp_path / "copy.db", threading.Event()
    api.post("/v1/datasets?id=d", TABLE + "yes,yes\n" * 100_000)
    api.post("/v1/sessions?id=s", {"dataset": "d"})
    api.post("/v1/sessions/s/evidence", {"between": ["A", "B"], "finding": "forward"})

    def append(client):
        while not finished.is_set():
            client.post("/v1/datasets/d/rows", TABLE)

    writer = threading.Thread(target=append, args=[daemon.client()])
    writer.start()
    before = api.get("/v1/datasets/d")["rows"]
    result = run("--db", daemon.db, "--backup", copy)
    finished.set()
    writer.join()
    everything = api.get("/v1/datasets/d/rows")
    assert result.returncode == 0 and copy.stat().st_mode & 0o077 == 0
    assert "exists" in run("--db", daemon.db, "--backup", copy).stderr

    daemon.stop()
    copy.replace(daemon.db)
    daemon.db.chmod(0o644)
    daemon.start()
    rows = api.get("/v1/datasets/d")["rows"]
    assert rows >= before and rows % 2 == 0
    assert everything.startswith(api.get("/v1/datasets/d/rows"))
    assert api.get("/v1/sessions/s")["rows"] == rows
    assert len(api.get("/v1/sessions/s/evidence")["items"]) == 1
    assert all(file.stat().st_mode & 0o077 == 0 for file in daemon.db.parent.glob("pogd.db*"))


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS)))
def test_each_earlier_format_is_migrated_and_keeps_its_data(daemon, version):
    def layout():
        with closing(sqlite3.connect(daemon.db)) as db:
            tables = db.execute("SELECT sql FROM sqlite_schema ORDER BY name").fetchall()
            return tables, db.execute("PRAGMA user_version").fetchone()

    daemon.stop()
    present = layout()
    daemon.db.unlink()
    with closing(sqlite3.connect(daemon.db)) as db:
        db.executescript(
            "".join(path.read_text() for path in MIGRATIONS[:version])
            + f"""PRAGMA application_id = {int.from_bytes(b"pogd")};
            PRAGMA user_version = {version};
            INSERT INTO resources (key, kind, id, created) VALUES (1, 'job', 'j', unixepoch());
            INSERT INTO jobs VALUES (1, '/v1/networks/{{id}}/sample', 'ok', 'text/csv', x'410a');"""
        )
    daemon.start()
    daemon.api.check = None
    assert daemon.api.get("/v1/jobs/j/result") == "A\n"
    daemon.api.post("/v1/datasets?id=d", TABLE)
    assert daemon.api.post("/v1/sessions", {"dataset": "d"})["rows"] == 2
    assert layout() == present
