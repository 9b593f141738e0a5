"""pyAgrum's side of bench/networks.py."""

import json
import os
import resource
import sys
import time
from typing import Any

import pyagrum as gum

MOST_BYTES = 4 << 30


def tables(path: str) -> dict[str, dict]:
    """Each table's axes, slowest first, and its cells."""
    network = gum.loadBN(path)
    found = {}
    for name in network.names():
        table = network.cpt(name)
        axes = list(reversed(table.names))
        found[name] = {
            "axes": axes,
            "states": [network.variable(axis).labels() for axis in axes],
            "cells": table.toarray().ravel().tolist(),
        }
    return found


def infer(engine: Any, names: set[str], case: dict[str, str]) -> tuple[float, dict]:
    began = time.perf_counter()
    engine.setEvidence(case)
    engine.makeInference()
    posteriors = {name: engine.posterior(name) for name in names if name not in case}
    seconds = time.perf_counter() - began
    return seconds, {name: table.tolist() for name, table in posteriors.items()}


def marginals(path: str, cases: list[dict[str, str]]) -> dict:
    """One engine serves all cases. The time is that of its best number of threads."""
    network = gum.loadBN(path)
    runs = []
    for threads in {1, len(os.sched_getaffinity(0))}:
        engine = gum.LazyPropagation(network)
        engine.setNumberOfThreads(threads)
        results = [infer(engine, network.names(), case) for case in cases]
        runs.append((sum(seconds for seconds, _ in results), [found for _, found in results]))
    seconds, found = min(runs, key=lambda run: run[0])
    return {"seconds": seconds, "marginals": found}


request = json.load(sys.stdin)
if "cases" in request:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    try:
        json.dump(marginals(request["file"], request["cases"]), sys.stdout)
    except MemoryError:
        json.dump(None, sys.stdout)
else:
    json.dump([tables(path) for path in request["files"]], sys.stdout)
