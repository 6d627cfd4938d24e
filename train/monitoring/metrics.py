"""The log of a run: `metrics.jsonl`, and the same numbers for TensorBoard."""

import json
import os
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class MetricsLog:
    """Takes up the log of a run after `iteration`, dropping whatever came after its last save.

    Events are written here and now, not by TensorBoard's writer thread, which would hide a full
    disk from us.
    """

    def __init__(self, directory: Path, iteration: int, size: int) -> None:
        self._lines = (directory / "metrics.jsonl").open("ab")
        self._lines.truncate(min(size, self.size))
        folder = directory / "tensorboard"
        folder.mkdir(exist_ok=True)
        name = f"events.out.tfevents.{time.time():.6f}"
        self._events = (folder / name).open("ab")
        self._add_event(Event(file_version="brain.Event:2"))
        self._add_event(Event(step=iteration + 1, session_log=SessionLog(status=SessionLog.START)))

    @property
    def size(self) -> int:
        return self._lines.seek(0, os.SEEK_END)

    def add(self, iteration: int, metrics: Mapping[str, float]) -> None:
        self._lines.write(f"{json.dumps({'iteration': iteration, **metrics})}\n".encode())
        self._lines.flush()
        values = [Summary.Value(tag=name, simple_value=value) for name, value in metrics.items()]
        self._add_event(Event(step=iteration, summary=Summary(value=values)))

    def close(self) -> None:
        with self._events:
            self._lines.close()

    def _add_event(self, event: Event) -> None:
        event.wall_time = time.time()
        RecordWriter(self._events).write(event.SerializeToString())
        self._events.flush()
