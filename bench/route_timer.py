"""Times requests, and keeps track of which operations and formats have been timed."""

import json
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

from harness.client import Reply
from harness.contract import document, find_operation, operation
from harness.daemon import Daemon

JSON, CSV, NDJSON, TEXT = "application/json", "text/csv", "application/x-ndjson", "text/plain"
QUICK = 0.05  # seconds; one timing of less is mostly noise


@dataclass
class Timing:
    cpu: float
    wall: float
    size: int  # bytes sent and received
    cells: int  # that the job must read; 0 where bytes are its measure
    needs: float  # how many times the work the job is at ten times the size
    refusal: str = ""


def parameter(described: Any, name: str) -> Any:
    return next((p for p in described.get("parameters", []) if p["name"] == name), None)


def formats(described: Any) -> list[str]:
    found = parameter(described, "format")
    return found["schema"]["enum"] if found else []


def all_forms() -> set[tuple[str, str]]:
    """Each operation alone, with each type of body, and with each `?format=`."""
    forms = set()
    for template, item in document("openapi.yaml")["paths"].items():
        for method in item.keys() - {"parameters"}:
            described = operation(method, template)
            types = described.get("requestBody", {}).get("content", {})
            forms |= {(described["operationId"], f) for f in ("", *types, *formats(described))}
    return forms


class Timer:
    def __init__(self, daemon: Daemon, time_limit: int) -> None:
        self.daemon, self.api = daemon, daemon.api
        self.time_limit = time_limit
        self.timings: dict[str, Timing] = {}
        self.forms: set[tuple[str, str]] = set()
        self.peak = 0  # resident bytes, once the job has ended

    def once(self, method: str, path: str, body: Any, kind: str) -> tuple[Reply, float]:
        if parameter(find_operation(method.lower(), path), "time_limit"):
            path += f"{'&' if '?' in path else '?'}time_limit={self.time_limit}"
        before = self.daemon.cpu_seconds()
        reply = self.api.send(method, path, body, {"Content-Type": kind} if body else {})
        return reply, self.daemon.cpu_seconds() - before

    def time(
        self,
        request: str,
        body: Any = None,
        *,
        note: str = "",
        kind: str = JSON,
        cells: int = 0,
        needs: float = 10,
        pure: bool = False,
        may_refuse: bool = False,
    ) -> Reply:
        """A quick request that changes nothing (a GET, or `pure`) gets the best of three."""
        method, path = request.split(" ", 1)
        tries = [self.once(method, path, body, kind)]
        while (pure or method == "GET") and len(tries) < 3 and tries[0][0].seconds < QUICK:
            tries.append(self.once(method, path, body, kind))
        reply, cpu = min(tries, key=lambda attempt: attempt[1])
        refusal = f"{reply.status} {reply.body['detail']}" if reply.status >= 400 else ""
        if refusal and not may_refuse:
            raise AssertionError(f"{request}: {refusal}")
        name = find_operation(method.lower(), path)["operationId"]
        chosen = parse_qs(urlsplit(path).query).get("format", [])
        self.forms |= {(name, form) for form in ("", kind, *chosen)}
        label = " ".join(
            filter(None, [name, *chosen, "" if kind == JSON else f"from {kind}", note])
        )
        size = len(reply.data) + self.sent(body)
        self.timings[label] = Timing(cpu, reply.seconds, size, cells, needs, refusal)
        return reply

    @staticmethod
    def sent(body: Any) -> int:
        return len(body if isinstance(body, bytes | str) else json.dumps(body))

    def time_formats(
        self, request: str, body: Any = None, directed: Any = None, **how: Any
    ) -> dict[str, Reply]:
        """A model string holds only a DAG: `directed` is its body, where `body` gives none."""
        method, path = request.split(" ", 1)
        return {
            name: self.time(
                f"{request}?format={name}", name == "model" and directed or body, pure=True, **how
            )
            for name in formats(find_operation(method.lower(), path))
        }

    def time_first_event(self, path: str) -> None:
        cpu, wall = self.daemon.cpu_seconds(), time.perf_counter()
        with self.api.events(path) as events:
            size = self.sent(next(events))
            cpu, wall = self.daemon.cpu_seconds() - cpu, time.perf_counter() - wall
        name = find_operation("get", path)["operationId"]
        self.forms.add((name, ""))
        self.timings[name] = Timing(cpu, wall, size, 0, 10)
