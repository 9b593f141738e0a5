"""HTTP as RFC 9110 and 9112 define it."""

import gzip
import socket

import pytest

from harness.client import wait_until

TABLE = "A,B\nyes,no\nno,yes\n"
HOST = "Host: localhost\r\n"
CHUNKS = "8\r\nA,B\ny,n\n\r\n0\r\n\r\n"
GRAPH = {"graph": {"directed": [["A", "B"]]}}


def open_with(api, request):
    connection = socket.create_connection(("127.0.0.1", api.connection.port), 30)
    connection.sendall(request.encode())
    return connection


def exchange(api, request):
    """All that comes before the daemon closes the connection."""
    with open_with(api, request) as connection, connection.makefile("rb") as stream:
        return stream.read().decode()


@pytest.mark.parametrize(
    ("status", "start", "host"),
    [
        (200, "GET http://localhost:1/healthz HTTP/1.1", "Host: elsewhere.example\r\n"),
        (200, "GET HTTP://localhost HTTP/1.1", HOST),
        (422, "GET http://localhost/healthz?misspelt=1 HTTP/1.1", HOST),
        (403, "GET http://elsewhere.example/healthz HTTP/1.1", HOST),
        (400, "GET http://user@localhost/healthz HTTP/1.1", HOST),
        (200, "GET /heal%74hz HTTP/1.1", HOST),
        (404, "GET /v1%2Fjobs HTTP/1.1", HOST),
        (200, "GET /healthz HTTP/1.0", ""),
        (400, "GET /healthz HTTP/1.1", ""),
        (400, "GET /healthz HTTP/1.1", HOST + HOST),
        (204, "OPTIONS * HTTP/1.1", HOST),
    ],
)
def test_each_form_of_target_and_its_host(api, status, start, host):
    reply = exchange(api, f"{start}\r\n{host}Connection: close\r\n\r\n")
    assert reply.startswith(f"HTTP/1.1 {status}")


@pytest.mark.parametrize(
    ("words", "rest"),
    [
        ("one Content-Length", f"Content-Length: 11\r\nContent-Length: 18\r\n\r\n{TABLE}"),
        ("not both", f"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n{CHUNKS}"),
        ("is chunked", f"Transfer-Encoding: gzip, chunked\r\n\r\n{CHUNKS}"),
        ("white space", f"Content-Length : 18\r\n\r\n{TABLE}"),
        ("folded", f"Idempotency-Key: a\r\n b\r\nContent-Length: 18\r\n\r\n{TABLE}"),
        ("carriage return", f"Idempotency-Key: a\rb\r\nContent-Length: 18\r\n\r\n{TABLE}"),
    ],
)
def test_a_head_that_could_be_misread_ends_the_connection_and_stores_nothing(api, words, rest):
    reply = exchange(api, f"POST /v1/datasets?id=misread HTTP/1.1\r\n{HOST}{rest}")
    assert reply.startswith("HTTP/1.1 400") and words in reply
    api.refused(404, "no dataset", "GET", "/v1/datasets/misread")


def test_options_and_a_wrong_method_list_the_methods(api):
    for method, status in ("OPTIONS", 204), ("PUT", 405):
        reply = api.send(method, "/v1/datasets")
        assert reply.status == status
        assert sorted(reply.headers["Allow"].split(", ")) == ["GET", "HEAD", "OPTIONS", "POST"]


def test_an_unknown_coding_is_refused_before_the_body_is_sent(api):
    head = "Expect: 100-continue\r\nContent-Encoding: br\r\nContent-Length: 9\r\n\r\n"
    reply = exchange(api, f"POST /v1/datasets HTTP/1.1\r\n{HOST}{head}")
    assert reply.startswith("HTTP/1.1 415") and "Accept-Encoding: gzip\r\n" in reply
    packed = gzip.compress(TABLE.encode())
    assert api.post("/v1/datasets", packed, {"Content-Encoding": "X-Gzip"})["rows"] == 2


def test_a_write_whose_condition_is_false_does_not_happen(api):
    path = api.ok("POST", "/v1/datasets", TABLE).headers["Location"]
    api.refused(412, "If-Match", "DELETE", path, None, {"If-Match": '"1"'})
    api.refused(412, "If-None-Match", "DELETE", path, None, {"If-None-Match": "*"})
    assert api.get(path, {"If-None-Match": '"1"'})["rows"] == 2
    assert api.ok("DELETE", path, None, {"If-Match": "*"}).status == 204


@pytest.mark.parametrize(
    ("status", "prefer"),
    [
        (202, "Respond-Async"),
        (202, 'wait=10,\trespond-async=""; note'),
        (200, "handling=lenient; respond-async"),
        (200, 'note="a\\", respond-async, b"'),
    ],
)
def test_a_preference_is_found_by_its_grammar(api, status, prefer):
    assert api.ok("POST", "/v1/graphs/pog", GRAPH, {"Prefer": prefer}).status == status


@pytest.mark.parametrize(
    ("chosen", "accept"),
    [
        ("application/json", "application/json, text/plain, */*"),
        ("application/json", "text/plain, application/json, application/*+json, */*"),
        ("application/json", "application/xml"),
        ("text/csv", "*/*, TEXT/CSV"),
        ("text/csv", "application/json;Q=0.5, text/csv;q=0.501"),
        ("text/csv", "text/*, text/plain;q=0"),
        ("text/plain", "application/json;q=0, */*"),
    ],
)
def test_accept_goes_by_weight_and_the_closest_range(api, chosen, accept):
    reply = api.ok("POST", "/v1/graphs/convert", GRAPH, {"Accept": accept})
    assert reply.headers.get_content_type() == chosen


@pytest.mark.parametrize("label", ["binary", "utf-8-sig"])
def test_a_charset_label_that_names_no_encoding_is_ignored(api, label):
    headers = {"Content-Type": f"text/csv; charset={label}"}
    assert api.post("/v1/datasets", "A\né\n", headers)["variables"][0]["states"] == ["é"]
    api.refused(422, "UTF-8", "POST", "/v1/datasets", "A\né\n".encode("latin-1"), headers)


def test_content_type_gives_a_charset_and_its_other_parameters_do_not_count(api):
    latin = {"Content-Type": 'Text/CSV; header=present; Charset="ISO-8859-1"'}
    made = api.post("/v1/datasets", "Café,B\nyes,no\n".encode("latin-1"), latin)
    assert made["variables"][0]["name"] == "Café"
    api.refused(422, "looks like UTF-8", "POST", "/v1/datasets", "Café,B\nyes,no\n", latin)
    named = {"Content-Type": "application/json; name=from.csv"}
    assert api.post("/v1/datasets", {"rows": [{"A": "yes"}]}, named)["rows"] == 1


def test_in_http_1_0_a_cut_download_does_not_pass_for_a_whole_one(start):
    daemon = start("--timeout", "1")
    daemon.api.post("/v1/datasets?id=d", "A,B\n" + f"{'a' * 200},{'b' * 200}\n" * 40_000)
    request = "GET /v1/datasets/d/rows HTTP/1.0\r\n\r\n"
    assert exchange(daemon.api, request).count("a,b") == 40_000
    with open_with(daemon.api, request) as stalled, stalled.makefile("rb") as stream:
        assert stream.readline().startswith(b"HTTP/1.1 200")
        wait_until(lambda: "pogd_open_requests 1\n" in daemon.api.get("/metrics"))
        with pytest.raises(ConnectionResetError):
            stream.read()


def test_headers_are_read_as_http_defines_them(api):
    connection, body = api.connect(), b'{"graph": {}}'
    connection.putrequest("POST", "/v1/graphs/pog")
    connection.putheader("Content-Length", len(body))
    connection.putheader("Content-Encoding", "identity \t")
    connection.putheader("Prefer", "note=" + "long" * 100)
    connection.putheader("prefer", "respond-async")
    connection.endheaders(body)
    assert connection.getresponse().status == 202
    connection.close()


def test_head_is_get_without_the_body(daemon):
    api = daemon.api
    api.check = None
    api.post("/v1/datasets?id=d", TABLE + "yes,no\n" * 200_000)
    api.post("/v1/sessions?id=s", {"dataset": "d"})
    for path in ["/v1/datasets/d/rows", "/v1/sessions/s/events", "/healthz"]:
        assert api.ok("HEAD", path).data == b""
    assert api.get("/v1/datasets/d")["rows"] == 200_002
