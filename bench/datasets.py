"""Uploads, appends, memory and reloading, through HTTP, beside pyAgrum's reading of a file."""

import gzip
import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from harness.client import Headers
from harness.daemon import Daemon
from harness.networks import Sample, load_network
from harness.peers import run_peer
from harness.report import Target, arguments, duration, print_table, print_targets

REPEATS = 5
CLIENTS = 32


def count_rows(text: bytes) -> int:
    return text.count(b"\n") - 1


def time_upload(daemon: Daemon, body: bytes, rows: int, headers: Headers | None = None) -> float:
    times = []
    for _ in range(REPEATS):
        reply = daemon.api.ok("POST", "/v1/datasets", body, headers)
        assert reply.body["rows"] == rows
        daemon.api.delete(f"/v1/datasets/{reply.body['id']}")
        times.append(reply.seconds)
    return min(times)


def time_pyagrum(text: bytes) -> float:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        file.write(text)
        file.flush()
        result = run_peer("datasets.py", {"file": file.name, "repeats": REPEATS})
    assert result["rows"] == count_rows(text)
    return float(result["seconds"])


def with_records(text: bytes) -> bytes:
    """The table with a patient number, an age and a weight in front."""
    random = np.random.default_rng(5)
    header, *lines = text.splitlines()
    ages, weights = random.integers(18, 95, len(lines)), random.normal(75, 12, len(lines))
    rows = (b"P%07d,%d,%.2f,%b" % (i, ages[i], weights[i], line) for i, line in enumerate(lines))
    return b"\n".join([b"patient,age,weight," + header, *rows])


def other_forms(daemon: Daemon, text: bytes) -> Iterator[tuple[str, str, str]]:
    lines = text.splitlines()
    names = lines[0].decode().split(",")
    rows = (dict(zip(names, line.decode().split(","), strict=True)) for line in lines[1:])
    forms: dict[str, tuple[bytes, Headers]] = {
        "every field quoted": (b"\r\n".join(b'"%b"' % x.replace(b",", b'","') for x in lines), {}),
        "gzip": (gzip.compress(text, 1), {"Content-Encoding": "gzip"}),
        "with an identifier and two numbers": (with_records(text), {}),
        "NDJSON": ("\n".join(map(json.dumps, rows)).encode(), {}),
    }
    for name, (body, headers) in forms.items():
        seconds = time_upload(daemon, body, count_rows(text), headers)
        yield name, f"{len(body) / 1e6:.1f} MB", duration(seconds)


def other_work(daemon: Daemon, text: bytes) -> Iterator[tuple[str, str]]:
    path = f"/v1/datasets/{daemon.api.post('/v1/datasets?key=patient', with_records(text))['id']}"
    calls = {
        "export": lambda _: ("GET", f"{path}/rows", None),
        "erase a row by its key": lambda i: (
            "DELETE",
            f"{path}/rows/P{i * count_rows(text) // 100:07d}",
            None,
        ),
        "cut a column anew": lambda i: (
            "PATCH",
            path,
            {"variables": [{"name": "age", "bins": 2 + i}]},
        ),
    }
    for name, call in calls.items():
        yield name, duration(min(daemon.api.ok(*call(i)).seconds for i in range(REPEATS)))


def time_appends(daemon: Daemon, datasets: list[str], sample: Sample) -> list[float]:
    """The datasets take turns, so that a change in the disk's pace falls on all alike."""
    rows = min(1000, sample.rows)
    times = [
        [daemon.api.ok("POST", f"/v1/datasets/{id}/rows", sample.row(i)).seconds for id in datasets]
        for i in range(rows)
    ]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def measure_large(text: bytes, sample: Sample) -> tuple[float, float, list[float]]:
    """Of the rows ten times over: bytes a cell after the upload and a restart, and append times."""
    cells = 10 * sample.rows * len(sample.columns)
    with Daemon() as daemon:
        daemon.api.post("/v1/datasets?id=small", sample.csv(0, sample.rows // 10))
        before = daemon.memory()
        body = text[text.index(b"\n") + 1 :]
        daemon.api.post("/v1/datasets?id=large", iter([text, *[body] * 9]))
        uploaded = (daemon.memory() - before) / cells
        daemon.restart()
        before = daemon.memory()
        daemon.api.get("/v1/datasets/large")
        loaded = (daemon.memory() - before) / cells
        return uploaded, loaded, time_appends(daemon, ["small", "large"], sample)


def time_reload(daemon: Daemon, dataset: str, rows: int) -> float:
    daemon.restart()
    reply = daemon.api.ok("GET", f"/v1/datasets/{dataset}")
    assert reply.body["rows"] == rows
    return reply.seconds


def measure_trickle(sample: Sample, appends: int) -> Iterator[tuple[str, str]]:
    bodies = [json.dumps(sample.row(i)).encode() for i in range(min(1000, sample.rows))]
    with Daemon() as daemon:

        def append(first: int) -> None:
            client = daemon.client()
            for i in range(first, appends, CLIENTS):
                client.ok("POST", "/v1/datasets/trickle/rows", bodies[i % len(bodies)])
            client.connection.close()

        daemon.api.post("/v1/datasets?id=trickle", {})
        began = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(append, range(CLIENTS)))
        rate = appends / (time.perf_counter() - began)
        yield f"appends a second, from {CLIENTS} Python threads", f"{rate:,.0f}"
        daemon.api.post("/v1/datasets?id=whole", daemon.api.get("/v1/datasets/trickle/rows"))
        yield "loading them after a restart", duration(time_reload(daemon, "trickle", appends))
        yield "loading the same rows, sent at once", duration(time_reload(daemon, "whole", appends))


def targets(text: bytes, sample: Sample, speed: float | None) -> Iterator[Target]:
    uploaded, loaded, (small, large) = measure_large(text, sample)
    if speed:
        yield "upload against pyAgrum", "2x", f"{speed:.1f}x", speed >= 2
    yield "bytes a cell, after an upload", "at most 2", f"{uploaded:.2f}", uploaded <= 2
    yield "bytes a cell, after a restart", "at most 2", f"{loaded:.2f}", loaded <= 2
    what = f"one append at {10 * sample.rows:,} rows against {sample.rows // 10:,}"
    yield what, "at most 1.5x", f"{large / small:.2f}x ({duration(large)})", large <= 1.5 * small


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--full", action="store_true", help="a million single-row appends")
    options = parser.parse_args()
    rows, appends = (200, 100) if options.quick else (100_000, 10**6 if options.full else 30_000)
    sample = load_network(options.networks, "alarm").sample(rows, seed=2027)
    text = sample.csv()
    peer = None if options.quick else time_pyagrum(text)
    with Daemon() as daemon:
        upload, size = time_upload(daemon, text, rows), f"{len(text) / 1e6:.1f} MB"
        plain = ("plain CSV", size, duration(upload))
        beside = ("pyAgrum reading that", size, duration(peer) if peer else "not run")
        print_table(
            f"Uploading {rows:,} rows of Alarm, commit included",
            ["form", "size", "time"],
            [plain, beside, *other_forms(daemon, text)],
        )
        print_table("Other work on those rows", ["", "time"], other_work(daemon, text))
    print_table(f"{appends:,} single-row appends", ["", "result"], measure_trickle(sample, appends))
    print_targets(targets(text, sample, peer and peer / upload))


if __name__ == "__main__":
    main()
