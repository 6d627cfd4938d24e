import json

import pytest

from azero import AzeroError
from azero.train.monitoring.figure import draw_run, plots_of

LINES = [
    {"run/seconds": 30},
    {"run/seconds": 60, "loss/policy": 2.0, "loss/value": 0.9, "strength/score_vs_mcts_1000": 0.1},
    {"run/seconds": 120, "loss/policy": 1.5, "loss/value": 0.7, "strength/score_vs_mcts_200": 0.8},
]


def test_each_metric_is_drawn_at_its_minutes_and_half_a_line_is_left_out(tmp_path):
    log = tmp_path / "metrics.jsonl"
    log.write_text("".join(f"{json.dumps(line)}\n" for line in LINES) + '{"run/sec', "utf-8")
    strength, policy, value = ([(c.label, c.x, c.y) for c in p.curves] for p in plots_of(log))
    assert strength == [("200 simulations", [2], [0.8]), ("1,000 simulations", [1], [0.1])]
    assert (policy, value) == (
        [("loss/policy", [1, 2], [2, 1.5])],
        [("loss/value", [1, 2], [0.9, 0.7])],
    )
    assert draw_run(tmp_path) == tmp_path / "curves.png"
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_an_empty_log_is_drawn_and_a_damaged_one_is_named(tmp_path):
    (log := tmp_path / "metrics.jsonl").touch()
    assert draw_run(tmp_path).read_bytes().startswith(b"\x89PNG")
    log.write_text("not JSON\n", "utf-8")
    with pytest.raises(AzeroError, match=r"metrics\.jsonl is damaged"):
        draw_run(tmp_path)
