"""Many clients on loopback: durable observations, reads beside learning, event streams, a soak."""

import json
import re
import selectors
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from harness.client import Client
from harness.daemon import Daemon
from harness.networks import Network, Sample, load_network
from harness.report import Target, arguments, duration, print_table, print_targets

SESSION = "/v1/sessions/s"
FRESH_ROWS = 60_000  # a few rows sent over and over would show edges that are not there

SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for line in io.lines(arguments[1]) do
    requests[#requests + 1] = line == "" and wrk.format("GET") or wrk.format("POST", nil, nil, line)
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local e = summary.errors
  print(string.format("result %f %f %d", summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1e6, e.connect + e.read + e.write + e.status + e.timeout))
end
"""


@dataclass
class Load:
    rate: float
    slowest_percent: float
    errors: int


def run_wrk(url: str, clients: int, seconds: int, bodies: list[str] | None = None) -> Load:
    with tempfile.TemporaryDirectory() as folder:
        script, lines = Path(folder, "script.lua"), Path(folder, "bodies")
        script.write_text(SCRIPT)
        lines.write_text("\n".join(bodies or [""]) + "\n")
        command = ["wrk", "-t1", f"-c{clients}", f"-d{seconds}s", "-s", script, url, "--", lines]
        output = subprocess.check_output(list(map(str, command)), text=True)
    rate, latency, errors = output.split("result ")[1].split()
    return Load(float(rate), float(latency), int(errors))


def median_load(loads: Sequence[Load]) -> Load:
    """With the errors of all."""
    return Load(
        statistics.median(load.rate for load in loads),
        statistics.median(load.slowest_percent for load in loads),
        sum(load.errors for load in loads),
    )


def sixteen_candidates(api: Client, network: Network) -> list[dict]:
    """Eight DAGs of the true class, and the truth less each of eight edges."""
    pog = api.post("/v1/graphs/pog", {"graph": network.graph})["pog"]
    equivalent = api.post("/v1/graphs/dags", {"graph": pog, "limit": 8})["dags"]
    lacking = [[edge for edge in network.edges if edge != gone] for gone in network.edges]
    return [*equivalent, *({"directed": edges} for edges in lacking)][:16]


@contextmanager
def serving(network: Network, sample: Sample) -> Iterator[Daemon]:
    with Daemon() as daemon:
        api = daemon.api
        variables = [{"name": name, "states": states} for name, states in network.states.items()]
        api.post("/v1/datasets?id=d", {"variables": variables})
        api.post("/v1/datasets/d/rows", sample.csv())
        api.post("/v1/candidate-sets?id=c", {"candidates": sixteen_candidates(api, network)})
        api.post("/v1/sessions?id=s", {"dataset": "d", "candidate_set": "c"})
        yield daemon


def observations(daemon: Daemon, rows: list[str], seconds: int) -> Iterator[Target]:
    """As many turns as seconds, of two seconds each at most, since the machine's speed drifts."""
    url, span = f"{daemon.url}{SESSION}/observations", min(seconds, 2)
    turns = [
        [
            run_wrk(f"{daemon.url}/healthz", 32, span),
            *(run_wrk(url, n, span, rows) for n in (1, 32)),
        ]
        for _ in range(seconds)
    ]
    health, one, many = map(median_load, zip(*turns, strict=True))
    loads = {"/healthz, 32 clients": health, "observations, 1 client": one, "and 32": many}
    lines = ((k, f"{v.rate:,.0f}", duration(v.slowest_percent), v.errors) for k, v in loads.items())
    print_table("Rates", ["", "a second", "99th percentile", "errors"], lines)
    asks = daemon.api.get(SESSION)["next"]["action"] == "ask"
    gain, share = many.rate / one.rate, many.rate / health.rate
    yield (
        "32 clients posting observations",
        "10x one client, or 20% of /healthz; no errors",
        f"{gain:.1f}x, {share:.0%}; {many.errors} errors",
        (gain >= 10 or share >= 0.2) and many.errors == 0 and asks,
    )


def reads_beside_jobs(daemon: Daemon, seconds: int) -> Iterator[Target]:
    api, work = daemon.api, {"dataset": "d", "bootstrap": 10_000}
    idle = run_wrk(daemon.url + SESSION, 1, seconds).slowest_percent
    jobs = [api.post("/v1/learn", work, {"Prefer": "respond-async"})["id"] for _ in range(4)]
    busy = run_wrk(daemon.url + SESSION, 1, seconds).slowest_percent
    ends = [api.delete(f"/v1/jobs/{job}")["status"] for job in jobs]
    yield (
        "99th percentile of a read beside learning",
        "5x idle, or 10 ms",
        f"{duration(busy)}, against {duration(idle)} idle",
        set(ends) == {"cancelled"} and (busy <= 5 * idle or busy <= 0.01),
    )


def streams(daemon: Daemon, rows: list[str], count: int) -> Iterator[Target]:
    with ExitStack() as stack, selectors.DefaultSelector() as waiting:
        for _ in range(count):
            stream = socket.create_connection(("127.0.0.1", urlsplit(daemon.url).port or 0))
            stream.sendall(f"GET {SESSION}/events HTTP/1.0\r\n\r\n".encode())
            waiting.register(stack.enter_context(stream), selectors.EVENT_READ, bytearray())
        for row in rows[:200]:
            version = daemon.api.post(f"{SESSION}/observations", row)["version"]
        began, latest = time.monotonic(), re.compile(rb"id: %d\ndata: .*\n\n" % version)
        while waiting.get_map() and time.monotonic() < began + 30:
            for key, _events in waiting.select(1):
                key.data.extend(key.fileobj.recv(1 << 20))  # type: ignore[union-attr]
                if latest.search(key.data):
                    waiting.unregister(key.fileobj)
        served = count - len(waiting.get_map())
    yield f"{count:,} event streams", "all get the latest state", f"{served:,} did", served == count


def soak(daemon: Daemon, rows: list[str], minutes: int) -> Iterator[Target]:
    """Each half minute takes a fresh dataset and session, since stored rows rightly take memory."""
    api, wal = daemon.api, Path(f"{daemon.db}-wal")
    memory, sizes, errors, total = [], [], 0, 0
    for _ in range(2 * minutes):
        api.post("/v1/datasets?id=soak", api.get("/v1/datasets/d/rows"))
        api.post("/v1/sessions?id=soak", {"dataset": "soak", "candidate_set": "c"})
        with api.events("/v1/sessions/soak/events"):
            errors += run_wrk(f"{daemon.url}/v1/sessions/soak/observations", 32, 25, rows).errors
        errors += run_wrk(f"{daemon.url}/v1/sessions/soak", 32, 4).errors
        total += api.post("/v1/learn", {"dataset": "soak", "algorithm": "hc"})["rows_used"]
        memory.append(daemon.memory() / 2**20)
        sizes.append(wal.stat().st_size / 2**20)
        api.delete("/v1/sessions/soak")
        api.delete("/v1/datasets/soak")
    part = max(1, len(memory) // 4)
    early, late = statistics.median(memory[part : 2 * part]), statistics.median(memory[-part:])
    yield (
        f"a {minutes}-minute soak, {total:,} rows",
        "flat memory and WAL",
        f"{early:.0f} MiB in its second quarter and {late:.0f} MiB in its last; "
        f"WAL {min(sizes):.1f} to {max(sizes):.1f} MiB; {errors} errors",
        late <= 1.1 * early and max(sizes) <= 16.5 and errors == 0,
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--soak", type=int, metavar="MINUTES", help="run only a soak")
    options = parser.parse_args()
    network = load_network(options.networks, "alarm")
    fresh, listeners, seconds = (200, 10, 1) if options.quick else (FRESH_ROWS, 1000, 5)
    sample, later = network.sample(20_000, 801), network.sample(fresh, 802)
    rows = [json.dumps(later.row(index)) for index in range(fresh)]
    with serving(network, sample) as daemon:
        if options.soak:
            print_targets(list(soak(daemon, rows, options.soak)))
        else:
            targets = [*reads_beside_jobs(daemon, seconds), *streams(daemon, rows, listeners)]
            print_targets([*targets, *observations(daemon, rows, seconds)])


if __name__ == "__main__":
    main()
