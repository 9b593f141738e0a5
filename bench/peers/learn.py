"""Runs pyAgrum's learners on one CSV, already in memory, and answers as learn.R does."""

import json
import multiprocessing
import statistics
import sys
import time

import pyagrum

request = json.load(sys.stdin)
pyagrum.setNumberOfThreads(request["cores"])
learner = pyagrum.BNLearner(request["csv"], [""], False)
learner.setNumberOfThreads(request["cores"])


def learn(name: str) -> dict:
    if name == "miic":
        learner.useMIIC()
    else:
        learner.useScoreBIC()
        learner.useNoPrior()
        (learner.useGreedyHillClimbing if name == "hc" else learner.useLocalSearchWithTabuList)()
    began = time.perf_counter()
    dag = learner.learnDAG()
    seconds = time.perf_counter() - began
    arcs = [[learner.nameFromId(node) for node in arc] for arc in dag.arcs()]
    return {"seconds": seconds, "arcs": arcs}


def run_once(name: str) -> dict:
    """In a child, which can be ended at the cap and keeps no cache for the next run."""
    cap = request["caps"][name]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(learn, [name]).get(cap)
        except multiprocessing.TimeoutError:
            return {"seconds": cap}


def measure(name: str) -> dict:
    result = run_once(name)
    if result["seconds"] < 1:
        again = [run_once(name)["seconds"] for _ in range(2)]
        result["seconds"] = statistics.median([result["seconds"], *again])
    return result


json.dump({name: measure(name) for name in request["caps"]}, sys.stdout)
