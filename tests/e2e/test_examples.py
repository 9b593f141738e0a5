"""The programs in examples/, against the real daemon."""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness.daemon import ROOT

EXAMPLES = ROOT / "examples"
HEADER, *ROWS = (EXAMPLES / "clinic.csv").read_text().splitlines()
DIRECT = os.environ | {"no_proxy": "*"}
TOKEN = "0123456789abcdef" * 3


def true_edges():
    families = re.findall(r"probability \( (\w+) \| (.*) \)", (EXAMPLES / "clinic.bif").read_text())
    return sorted([parent, child] for child, parents in families for parent in parents.split(", "))


def table(rows):
    return "\n".join([HEADER, *rows, ""])


def start_session(api):
    api.post("/v1/datasets?id=clinic", table(ROWS[:200]))
    api.post("/v1/sessions?id=ward", {"dataset": "clinic", "count": 5})


def stored_rows(api):
    return api.get("/v1/datasets/clinic/rows").splitlines()[201:]


@pytest.fixture
def backend(tmp_path):
    """The command that posts these rows."""

    def command(url, rows):
        (tmp_path / "new.csv").write_text(table(rows))
        return [sys.executable, EXAMPLES / "backend.py", url, "ward", tmp_path / "new.csv"]

    return command


def run(command, **variables):
    env = DIRECT | variables
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


def test_the_walkthrough_ends_on_the_true_graph(daemon):
    result = run([EXAMPLES / "walkthrough.sh", daemon.url])
    assert result.returncode == 0, result.stderr
    before, after = result.stdout.split("It stops")
    assert "direction open" in before and "direction open" not in after
    assert sorted(map(list, re.findall(r"(\w+) -> (\w+)", after))) == true_edges()
    state = daemon.api.get(re.search(r"/v1/sessions/\w+", after).group())
    assert (state["pog"]["directed"], state["pog"]["undirected"]) == (true_edges(), [])


class Relay(BaseHTTPRequestHandler):
    """Gives the daemon one address across restarts, and spoils the requests named in `faults`."""

    def do_POST(self):
        daemon, fault = self.server.pogd, next(self.server.faults, None)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if fault in (429, 503):
            return self.send_error(fault)
        if fault == "crash before the write":
            return daemon.restart(signal.SIGKILL)
        headers = {"Idempotency-Key": self.headers["Idempotency-Key"]}
        reply = daemon.api.send("POST", self.path, body, headers)
        if fault == "crash before the reply":
            return daemon.restart(signal.SIGKILL)
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(reply.data)))
        self.end_headers()
        self.wfile.write(reply.data[:10] if fault == "half a reply" else reply.data)


def test_the_backend_stores_each_row_once_whatever_fails(daemon, backend):
    start_session(daemon.api)
    rows = ROWS[200:205] * 2  # equal rows are still different patients
    faults = ["crash before the reply", "crash before the write", "half a reply", 429, 503]
    with HTTPServer(("127.0.0.1", 0), Relay, bind_and_activate=False) as relay:
        relay.pogd = daemon
        relay.faults = (step for fault in faults for step in (None, fault))
        relay.server_bind()
        command = backend(f"http://127.0.0.1:{relay.server_port}", rows)
        process = subprocess.Popen(command, env=DIRECT, stderr=subprocess.PIPE, text=True)
        with closing(process.stderr) as complaints:
            assert "refused" in complaints.readline()  # nothing listens yet
            relay.server_activate()
            threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
            assert len(complaints.readlines()) >= len(faults)
        relay.shutdown()
    assert process.wait() == 0
    assert stored_rows(daemon.api) == rows


def test_the_backend_can_be_run_again_and_sends_its_token(start, backend, tmp_path):
    (tmp_path / "tokens").write_text(f"{TOKEN} ward-3\n")
    (tmp_path / "tokens").chmod(0o600)
    daemon = start("--token-file", str(tmp_path / "tokens"))
    daemon.api.headers["Authorization"] = f"Bearer {TOKEN}"
    start_session(daemon.api)
    for _ in range(2):
        assert run(backend(daemon.url, ROWS[200:203]), POGD_TOKEN=TOKEN).returncode == 0
    assert stored_rows(daemon.api) == ROWS[200:203]


def test_the_backend_does_not_repeat_a_refused_request(daemon, backend):
    result = run(backend(daemon.url, ROWS[:2]))
    assert result.returncode == 1
    assert result.stderr.startswith("Row 1: HTTP Error 404") and "ward" in result.stderr
