"""pyAgrum's best time to read a CSV file into a learner."""

import json
import os
import sys
import time

import pyagrum

request = json.load(sys.stdin)
pyagrum.setNumberOfThreads(len(os.sched_getaffinity(0)))
times = []
for _ in range(request["repeats"]):
    began = time.perf_counter()
    learner = pyagrum.BNLearner(request["file"])
    times.append(time.perf_counter() - began)
json.dump({"seconds": min(times), "rows": learner.nbRows()}, sys.stdout)
