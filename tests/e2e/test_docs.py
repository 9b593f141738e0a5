"""Runs the commands in the README and docs/.

Commands stand in `sh` fences. A page's run in order against a fresh daemon, which they call
localhost:8080, in a folder that has its pogd.db and examples/. A `text` fence right after one is
what it prints, give or take white space.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness.daemon import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)

# A block is left out if each of its commands starts in one of these ways.
NOT_RUN = (
    # These install and build, as scripts/test does.
    "scripts/install-packages ",
    "meson ",
    # The first leaves a daemon behind; test_examples.py runs its walkthrough. The second runs this.
    "scripts/demo ",
    "scripts/test ",
    # These need Node.js. `npm test` generates the client in this way.
    "npm ",
    "npx openapi-typescript ",
    # This serves until it is stopped. test_access.py tries its flags.
    "pogd --token-file ",
    # Benchmarks take minutes, and need the peers.
    "python3 -m bench.",
    "micromamba create ",
    "export POGD_",
)

PRELUDE = r"""
set -euo pipefail

# Whatever address a page gives, it reaches the test's daemon.
fetch=(curl --disable --silent --show-error --fail-with-body --noproxy '*' --connect-to "::$DAEMON")

curl() {
    if [[ $* == */events* ]]; then
        # A stream has no end, so its first event has to do.
        grep --max-count 1 ^data: <(exec "${fetch[@]}" "$@") && kill $!
    else
        command "${fetch[@]}" "$@"
    fi || kill $$ # also from within $(...)
}

pogd() {
    [[ $* == *--backup* ]] || { echo "A page may not start a daemon." >&2 && return 1; }
    "$BINARY" "$@"
}
"""


def is_run(block):
    commands = block.replace("\\\n", " ").splitlines()
    return not all(command.startswith(NOT_RUN) for command in commands if command)


def run_page(text, daemon):
    folder = Path(daemon.folder.name)
    (folder / "examples").symlink_to(ROOT / "examples")
    address = daemon.url.removeprefix("http://")
    for block, shown in BLOCK.findall(text):
        if not is_run(block):
            continue
        result = subprocess.run(
            ["bash", "-c", PRELUDE + block.replace("localhost:8080", address)],
            cwd=folder,
            env=os.environ | {"DAEMON": address, "BINARY": str(BINARY)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == 0, f"{block}\n{result.stdout[-1000:]}\n{result.stderr}"
        if shown:
            assert result.stdout.split() == shown.split(), f"{block}\nprints\n{result.stdout}"
    for job in daemon.api.get("/v1/jobs")["items"]:
        assert daemon.api.await_job(job["id"])["status"] != "failed"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_a_pages_commands_work(page, daemon):
    run_page(page.read_text(), daemon)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_stands_outside_an_sh_fence(page):
    rest = BLOCK.sub("", page.read_text())
    command = r"^(?: {4,}|\$ )(?:curl|pogd|python3|meson|npm|npx|scripts/\S+) .*"
    assert re.findall(rf"{command}|^curl .*|^ *```(?:sh|bash|shell|console)$", rest, re.M) == []


@pytest.mark.parametrize(
    "block",
    [
        "false | cat",
        "curl localhost:8080/v1/datasets/none | cat",
        'echo "$(curl localhost:8080/v1/datasets/none)"',
        "curl localhost:8080/v1/sessions/none/events",
        """curl -H 'Prefer: respond-async' -d '{"dataset": "none"}' localhost:8080/v1/learn""",
        "echo this\n```\n\n```text\nthat",
    ],
)
def test_a_faulty_page_fails(block, daemon):
    with pytest.raises(AssertionError):
        run_page(f"```sh\n{block}\n```\n", daemon)
