import threading
import time

import pytest

from azero.parallel.threads import run_in_threads, stop_if_abandoned


def test_results_come_in_the_order_of_the_jobs():
    assert run_in_threads([lambda: time.sleep(0.02) or "slow", lambda: "quick"]) == [
        "slow",
        "quick",
    ]


def test_a_failed_worker_stops_the_others_and_leaves_none_behind():
    def endless():
        while True:
            stop_if_abandoned()
            time.sleep(0.001)

    before = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        run_in_threads([endless, lambda: 1 / 0, endless])
    assert threading.active_count() == before
