"""Runs the commands in the README and docs/, and checks their links.

Commands stand in `sh` fences. A page's run in order against a fresh daemon, which they call
localhost:8080, in a folder that has its pogd.db. A `text` fence right after one is what it prints,
give or take white space. page_prelude.sh says how they are kept in that folder.
"""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness.client import Client
from harness.daemon import BINARY, ROOT, SANITIZED

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)
PRELUDE = Path(__file__).with_name("page_prelude.sh").read_text()
BENCHMARK = re.compile(r"^python3 (-m bench\.[^#\n]*).*\n", re.M)
SERVING = re.compile(r"^pogd\b(?!.*--(backup|help|version))", re.M)

# A command that starts in one of these ways is left out.
# Those in the comments of deploy/ are not run either: they need systemd or a container engine.
NOT_RUN = (
    "scripts/test ",  # It runs this.
    "micromamba create ",  # It downloads the peers, which take a gigabyte.
)


def furnish(folder):
    """What a page finds in a clone that has been built."""
    for name in ("examples", "scripts", "openapi.yaml", "schema", "node_modules"):
        (folder / name).symlink_to(ROOT / name)
    (folder / "build").mkdir()
    (folder / "build/build.ninja").write_text("build pogd: phony\n")
    (folder / "build/pogd").symlink_to(BINARY)
    (folder / "apt-get").write_text("#!/bin/sh\necho 'scripts/test installs too little.'; exit 1\n")
    (folder / "apt-get").chmod(0o700)
    (folder / "sudo").symlink_to("apt-get")


def run_block(block, daemon):
    folder, address = daemon.folder.name, daemon.url.removeprefix("http://")
    lines = BENCHMARK.sub("", block.replace("\\\n", " ")).splitlines()
    script = "\n".join(line for line in lines if not line.startswith(NOT_RUN))
    variables = {"DAEMON": address, "BINARY": str(BINARY), "ROOT": str(ROOT), "no_proxy": "*"}
    variables |= {"POGD_LISTEN": "127.0.0.1:0", "npm_config_offline": "true"}
    result = subprocess.run(
        ["bash", "-c", PRELUDE + script.replace("localhost:8080", address)],
        cwd=folder,
        env=os.environ | variables | {"PATH": f"{folder}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == 0, f"{block}\n{result.stdout[-1000:]}\n{result.stderr[-2000:]}"
    return result.stdout


def run_page(text, daemon):
    """A block that starts a daemon has the database to itself. No page may lose what it holds."""
    furnish(Path(daemon.folder.name))
    daemon.api.post("/v1/datasets?id=earlier", {})
    for block, shown in BLOCK.findall(text):
        if serves := SERVING.search(block):
            daemon.stop()
        printed = run_block(block, daemon)
        assert not shown or printed.split() == shown.split(), f"{block}\nprints\n{printed}"
        if serves:
            daemon.start()
    daemon.api.get("/v1/datasets/earlier")
    for job in daemon.api.get("/v1/jobs")["items"]:
        assert daemon.api.await_job(job["id"])["status"] != "failed"


@pytest.fixture
def demo(daemon):
    """Where scripts/demo keeps its files. The daemon that it leaves serving is stopped."""
    folder = Path(daemon.folder.name, "build/demo")
    yield folder
    if (folder / "pid").exists():
        os.kill(int((folder / "pid").read_text()), signal.SIGKILL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_a_pages_commands_work(page, daemon, demo):
    text = page.read_text()
    run_page(text, daemon)
    if "\nscripts/demo " in text:
        client = Client(re.search(r"http://[\d.:]+", (demo / "log").read_text()).group())
        assert len(client.get("/v1/sessions")["items"]) == 1
        client.connection.close()
    if "meson install" in text:
        assert Path(daemon.folder.name, "installed/usr/local/share/man/man1/pogd.1").exists()


def documented_benchmarks():
    """The longest command of each, which has the most options."""
    commands = sorted((c for page in PAGES for c in BENCHMARK.findall(page.read_text())), key=len)
    return {command.split()[1]: command for command in commands}


@pytest.mark.skipif(SANITIZED, reason="it tests the scripts, and once is enough")
@pytest.mark.parametrize(
    "name",
    [
        f"bench.{file.stem}"
        for file in sorted(ROOT.glob("bench/*.py"))
        if "__main__" in file.read_text()
    ],
)
def test_each_benchmark_is_in_the_manual_and_runs_on_tiny_inputs(name, tmp_path):
    command = re.sub(r"--(networks|reference) \S+", "", documented_benchmarks()[name])
    words = [str(tmp_path) if word == "docs/images" else word for word in command.split()]
    printed = subprocess.check_output([sys.executable, *words, "--quick"], cwd=ROOT, text=True)
    assert re.search(r"^\| --- .*\n\| .*\d", printed, re.M)
    assert len(list(tmp_path.glob("bench-*.svg"))) == words.count("--figures")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_stands_outside_an_sh_fence(page):
    rest = BLOCK.sub("", page.read_text())
    command = r"^(?: {4,}|\$ )(?:curl|pogd|python3|meson|npm|npx|scripts/\S+) .*"
    assert re.findall(rf"{command}|^curl .*|^ *```(?:sh|bash|shell|console)$", rest, re.M) == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_no_section_is_empty(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"
    assert re.findall(r"^(#+)( .*)\n+(?:\Z|\1 )", BLOCK.sub("code\n", text), re.M) == []
    assert page.name == "README.md" or f"(docs/{page.name}" in PAGES[0].read_text()


@pytest.mark.parametrize(
    "block",
    [
        "false | cat",
        "curl localhost:8080/v1/datasets/none | cat",
        'echo "$(curl localhost:8080/v1/datasets/none)"',
        "curl localhost:8080/v1/sessions/none/events",
        """curl -H 'Prefer: respond-async' -d '{"dataset": "none"}' localhost:8080/v1/learn""",
        "echo this\n```\n\n```text\nthat",
        "pogd --token-file none",
        "rm pogd.db\npogd --db pogd.db",
    ],
)
def test_a_faulty_page_fails(block, daemon):
    with pytest.raises(AssertionError):
        run_page(f"```sh\n{block}\n```\n", daemon)
