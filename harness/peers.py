"""Runs the scripts in bench/peers/. Each reads JSON on standard input and prints JSON."""

import json
import os
import subprocess
from typing import Any

from harness.daemon import ROOT

PROGRAMS = {
    ".R": os.environ.get("POGD_RSCRIPT", "Rscript"),
    ".py": os.environ.get("POGD_AGRUM_PYTHON", "python3"),
}


def run_peer(script: str, request: Any, timeout: float | None = None) -> Any:
    """The script's reply, or None if it ran out of time."""
    path = ROOT / "bench/peers" / script
    command = [PROGRAMS[path.suffix], str(path)]
    try:
        output = subprocess.check_output(
            command, input=json.dumps(request).encode(), timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return None
    return json.loads(output)
