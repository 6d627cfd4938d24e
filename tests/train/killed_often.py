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
from azero.train import loop, publisher

kills, settings = int(sys.argv[1]), json.loads(sys.argv[2])
graphs, export = [], publisher.export_graph
publisher.export_graph = lambda *network: graphs[0] if graphs else export(*network)
loop.SAVE_SECONDS, loop.draw_run = 0, lambda directory: None
train = functools.partial(azero.train.train, "connect4", iterations=8, settings=settings, workers=1)

first = train(out="first").checkpoint
graphs.append(azero.networks.checkpoint.Checkpoint.load(first, azero.load_game("connect4")).graph)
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
