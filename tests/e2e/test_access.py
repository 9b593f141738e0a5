"""Who may call, and what others can learn."""

import http.client
import json
import os
import signal
import ssl
import subprocess
import time

import pytest

from harness.client import wait_until
from harness.daemon import BINARY

TABLE = "Secret,B\nhunter2,x\nhunter2,y\n"
GRAPH = {"graph": {"directed": [["A", "B"]]}}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture
def token_file(tmp_path):
    path = tmp_path / "tokens"
    path.write_bytes(
        b"\xef\xbb\xbfsesame ward-3\r\n# a comment\r\n\r\npeek wall read\r\nbare read\r\n"
    )
    return path


@pytest.fixture
def guarded(start, token_file):
    return start("--token-file", str(token_file))


def refusal_to_start(tmp_path, *flags):
    command = [BINARY, "--db", tmp_path / "db", "--listen", "127.0.0.1:0", *flags]
    result = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert result.returncode in (1, 2)
    return result.stderr


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8080", "127.0.0.1:1", "[::1]:8080"])
def test_loopback_hosts_are_served(api, host):
    assert api.get("/v1/jobs", {"Host": host, "Origin": f"http://{host}"})["items"] == []


@pytest.mark.parametrize(
    "host", ["site.example", "localhost.example", "127.0.0.1.example", "[::1", "[::1]x", ""]
)
def test_a_foreign_host_is_refused(api, host):
    api.refused(403, "Host", "GET", "/v1/jobs", headers={"Host": host})


@pytest.mark.parametrize("origin", ["http://site.example", "null", "http://127.0.0.1:1"])
def test_a_foreign_origin_changes_nothing(api, origin):
    api.refused(403, "Origin", "POST", "/v1/datasets", TABLE, {"Origin": origin})
    assert api.get("/v1/datasets")["items"] == []


def test_it_will_not_listen_elsewhere_without_a_token(tmp_path):
    assert "--token-file" in refusal_to_start(tmp_path, "--listen", "0.0.0.0:0")


@pytest.mark.parametrize("text", ["", "# nothing\n", "sesame two names\n"])
def test_an_unusable_token_file_stops_the_start(tmp_path, token_file, text):
    token_file.write_text(text)
    message = refusal_to_start(tmp_path, "--token-file", token_file)
    assert str(token_file) in message and "sesame" not in message


def test_only_health_is_open(guarded):
    api = guarded.api
    assert api.get("/healthz") == api.get("/readyz")
    for path in ["/v1/datasets", "/metrics", "/openapi.yaml", "/v1/nothing"]:
        api.refused(401, "Bearer", "GET", path)
        api.refused(401, "token", "GET", path, headers=bearer("sesam"))
    assert api.send("GET", "/metrics").headers["WWW-Authenticate"] == 'Bearer realm="pogd"'
    challenge = api.send("GET", "/metrics", None, bearer("sesam")).headers["WWW-Authenticate"]
    assert challenge == 'Bearer realm="pogd", error="invalid_token"'
    assert api.get("/v1/datasets", bearer("sesame") | {"Host": "pogd.example"})["items"] == []


@pytest.mark.parametrize("token", ["peek", "bare"])
def test_a_read_token_computes_but_never_writes(guarded, token):
    api = guarded.api
    api.post("/v1/datasets?id=d", TABLE, bearer("sesame"))
    api.headers = bearer(token)
    assert api.get("/v1/datasets/d")["rows"] == 2
    assert api.post("/v1/graphs/pog", GRAPH)["pog"]["undirected"] == [["A", "B"]]
    api.refused(403, "only read", "POST", "/v1/datasets/d/rows", TABLE)
    api.refused(403, "only read", "DELETE", "/v1/datasets/d")


def test_writes_record_their_token(guarded):
    api = guarded.api
    api.headers = bearer("sesame")
    api.post("/v1/datasets?id=d", TABLE)
    api.post("/v1/sessions?id=s", {"dataset": "d"})
    api.post("/v1/sessions/s/evidence", {"between": ["B", "Secret"], "finding": "forward"})
    for log in ["/v1/datasets/d/batches", "/v1/sessions/s/evidence"]:
        assert '"ward-3"' in json.dumps(api.get(log)["items"])


def test_sighup_revokes_a_token_and_its_streams(guarded, token_file):
    api = guarded.api
    api.headers = bearer("sesame")
    api.post("/v1/datasets?id=d", TABLE)
    api.post("/v1/sessions?id=s", {"dataset": "d"})
    with api.events("/v1/sessions/s/events") as events:
        assert next(events)["id"] == "s"
        token_file.write_text("fresh\n")
        guarded.process.send_signal(signal.SIGHUP)
        list(events)
    api.refused(401, "token", "GET", "/v1/jobs")
    token_file.write_text("")
    guarded.process.send_signal(signal.SIGHUP)
    wait_until(lambda: "old tokens stay" in guarded.log.read_text())
    api.refused(401, "token", "GET", "/v1/jobs", headers=bearer(""))
    assert api.get("/v1/jobs", bearer("fresh"))["items"] == []


def test_a_slow_reading_of_the_tokens_does_not_undo_a_later_one(guarded, token_file):
    token_file.unlink()
    os.mkfifo(token_file)
    guarded.process.send_signal(signal.SIGHUP)
    with token_file.open("w") as slow:
        token_file.unlink()
        token_file.write_text("fresh\n")
        guarded.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "tokens reloaded" in guarded.log.read_text())
        slow.write("revoked\n")
    time.sleep(0.05)
    guarded.api.refused(401, "token", "GET", "/v1/jobs", headers=bearer("revoked"))


def test_listed_origins_get_cors_on_replies_errors_and_streams(start, token_file):
    daemon = start(
        "--token-file", str(token_file), "--allow-origins", "https://a.example,https://b.example"
    )
    api, site = daemon.api, {"Origin": "https://b.example"}
    wishes = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,traceparent",
    }
    preflight = api.send("OPTIONS", "/v1/datasets", headers=site | wishes)
    assert preflight.status == 204
    assert preflight.headers["Access-Control-Allow-Headers"] == "authorization,traceparent"
    assert api.send("OPTIONS", "/v1/datasets", headers=site).status == 401
    assert api.send("GET", "/v1/jobs", headers=site).headers["Access-Control-Allow-Origin"]
    api.headers = bearer("sesame")
    api.refused(403, "Origin", "GET", "/v1/jobs", headers={"Origin": "https://b.example.org"})
    api.post("/v1/datasets?id=d", TABLE)
    api.post("/v1/sessions?id=s", {"dataset": "d"})
    stream = api.connect()
    stream.request("GET", "/v1/sessions/s/events", headers=api.headers | site)
    assert stream.getresponse().headers["Access-Control-Allow-Origin"] == site["Origin"]
    stream.close()


def test_tls(start, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    daemon = start("--tls-cert", str(certificate), "--tls-key", str(key))
    trust = ssl.create_default_context(cafile=certificate)
    address = daemon.url.removeprefix("https://")
    daemon.api.connection = http.client.HTTPSConnection(address, context=trust, timeout=30)
    table = "A,B\n" + "left,right\nright,left\n" * 100_000
    assert daemon.api.post("/v1/datasets?id=d", table)["rows"] == 200_000
    assert daemon.api.get("/v1/datasets/d/rows").split() == table.split()
    assert "must match" in refusal_to_start(tmp_path, "--tls-cert", key, "--tls-key", key)


def test_files_are_private_and_logs_hold_no_secret(guarded):
    api = guarded.api
    api.headers = bearer("sesame")
    api.post("/v1/datasets?id=d", {"variables": [{"name": "A", "states": ["x"]}]})
    api.refused(422, "hunter2", "POST", "/v1/datasets/d/rows", {"A": "hunter2"})
    api.send("DELETE", "/v1/datasets/d/rows/hunter2?missing=hunter2")
    refused = api.send("GET", "/hunter2", headers=bearer("hunter2"))
    files = list(guarded.db.parent.glob("pogd.db*"))
    assert len(files) == 3 and all(file.stat().st_mode & 0o077 == 0 for file in files)
    guarded.stop()
    log = guarded.log.read_text()
    assert "hunter2" not in log and "sesame" not in log
    lines = [json.loads(line) for line in log.splitlines()]
    assert [
        line["status"] for line in lines if line.get("id") == refused.headers["X-Request-Id"]
    ] == [401]
