"""Trains the run `whole`, and then runs `killed-N`, which are killed and resumed until they end.

Each attempt is a fork, so that the kills land in training and not in the import of torch.
"""

import functools
import json
import multiprocessing
import random
import sys
import time

import azero
from azero.train import run

kills, settings = int(sys.argv[1]), json.loads(sys.argv[2])
run.SAVE_SECONDS, run.draw_run = 0, lambda directory: None
train = functools.partial(azero.train.train, "connect4", iterations=8, settings=settings, workers=1)

train(out="first")
started = time.perf_counter()
train(out="whole")
seconds, rng = time.perf_counter() - started, random.Random(0)

number = 0
while True:
    options = {"out": f"killed-{number}"}
    attempt = multiprocessing.get_context("fork").Process(target=train, kwargs=options)
    attempt.start()
    attempt.join(rng.uniform(0.3, 1.1) * seconds if kills else None)
    attempt.kill()
    attempt.join()
    assert attempt.exitcode in (0, -9)
    if attempt.exitcode:
        kills -= 1
    elif kills:
        number += 1
    else:
        break
