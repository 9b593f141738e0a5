#!/usr/bin/env python3
"""Posts the rows of a CSV to a session one by one, as a backend would, each exactly once.

Usage: backend.py URL SESSION FILE    Set POGD_TOKEN if the daemon needs a token.
"""

import csv
import hashlib
import json
import os
import random
import sys
import time
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

ATTEMPTS = 12


class Failure(Exception):
    """The daemon refused a request, or stayed out of reach."""


def post(url: str, body: Mapping[str, str], key: str) -> Any:
    """A lost reply leaves it open whether the write happened. The key makes it safe to repeat."""
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    if token := os.environ.get("POGD_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
    request = Request(url, json.dumps(body).encode(), headers)
    for attempt in range(ATTEMPTS):
        if attempt:
            # Uneven waits keep many clients from coming back together.
            time.sleep(random.uniform(0.5, 1) * min(0.05 * 2**attempt, 10))
        try:
            with urlopen(request, timeout=30) as reply:
                return json.load(reply)
        except (OSError, HTTPException) as error:
            if isinstance(error, HTTPError) and error.code < 500 and error.code != 429:
                raise Failure(f"{error}: {error.read().decode()}") from None
            print(f"Attempt {attempt + 1} failed: {error}", file=sys.stderr)
    raise Failure(f"No success in {ATTEMPTS} attempts.")


def main(url: str, session: str, file: str) -> None:
    # A key names the record, not the attempt, so this program too can be stopped and run again.
    # With a database behind you, use the record's own id.
    digest = hashlib.sha256(Path(file).read_bytes()).hexdigest()
    address = f"{url}/v1/sessions/{session}/observations"
    with open(file, encoding="utf-8-sig", newline="") as lines:
        for number, row in enumerate(csv.DictReader(lines), 1):
            try:
                state = post(address, row, key=f"{session}-{digest}-{number}")
            except Failure as failure:
                sys.exit(f"Row {number}: {failure}")
            print(
                f"Row {number} is batch {state['batch']}. Best DAG: {max(state['posterior']):.1%}"
            )


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
