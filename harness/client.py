"""A small HTTP client for pogd, on one kept-alive connection."""

import http.client
import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

Headers = dict[str, str]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.01)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    data: bytes
    seconds: float  # from the first byte sent to the last received

    @property
    def body(self) -> Any:
        """Parsed if it is JSON, else text."""
        is_json = self.headers.get_content_type().endswith("json")
        return json.loads(self.data) if is_json else self.data.decode()


class Client:
    """A body is sent as it is if it is text or bytes, in chunks if an iterator, else as JSON."""

    def __init__(self, url: str, check: Callable[[str, str, Reply], None] | None = None) -> None:
        self.url = url
        self.check = check
        self.headers: Headers = {}
        self.connection = self.connect()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=600)

    def send(
        self, method: str, path: str, body: Any = None, headers: Headers | None = None
    ) -> Reply:
        if body is not None and not isinstance(body, bytes | Iterator):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        began = time.perf_counter()
        try:
            self.connection.request(method, path, body, self.headers | (headers or {}))
            response = self.connection.getresponse()
            data = response.read()
        except Exception:
            self.connection.close()
            raise
        reply = Reply(response.status, response.headers, data, time.perf_counter() - began)
        if self.check:
            self.check(method, path, reply)
        return reply

    def ok(self, method: str, path: str, body: Any = None, headers: Headers | None = None) -> Reply:
        reply = self.send(method, path, body, headers)
        if reply.status >= 300:
            raise AssertionError(f"{method} {path}: {reply.status} {reply.data[:2000]!r}")
        return reply

    def get(self, path: str, headers: Headers | None = None) -> Any:
        return self.ok("GET", path, None, headers).body

    def post(self, path: str, body: Any = None, headers: Headers | None = None) -> Any:
        return self.ok("POST", path, body, headers).body

    def delete(self, path: str) -> Any:
        return self.ok("DELETE", path).body

    def refused(
        self,
        status: int,
        words: str,
        method: str,
        path: str,
        body: Any = None,
        headers: Headers | None = None,
    ) -> str:
        """Expects this status and these words in the detail, and returns the detail."""
        reply = self.send(method, path, body, headers)
        if reply.status != status or words not in reply.body["detail"]:
            raise AssertionError(f"not {status} {words!r}: {reply.status} {reply.data[:2000]!r}")
        return str(reply.body["detail"])

    @contextmanager
    def events(self, path: str, headers: Headers | None = None) -> Iterator[Iterator[Any]]:
        """The parsed data of a stream's events, on a connection of its own."""
        with closing(self.connect()) as connection:
            connection.timeout = 30
            connection.request("GET", path, headers=self.headers | (headers or {}))
            with connection.getresponse() as response:
                if response.status != 200:
                    raise AssertionError(f"GET {path}: {response.status} {response.read()!r}")
                yield (json.loads(line[5:]) for line in response if line.startswith(b"data:"))

    def await_job(self, job: str) -> Any:
        while (state := self.get(f"/v1/jobs/{job}"))["status"] in ("queued", "running"):
            time.sleep(0.01)
        return state
