"""All the calls that are CUDA's own: a stream, pinned memory, and recorded graphs.

On any other device a channel simply does the work, so its users are the same everywhere.
"""

import contextlib
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator

import torch
from torch import Tensor

REHEARSALS = 2
"""Work runs as usual this often before it is recorded, for libraries to set themselves up. They do
that for each thread."""

# Nothing may be launched while a graph is being recorded. Launching is brief, and waiting is free.
_launching = threading.RLock()


class Channel:
    """A queue of work for a device, beside those of other threads."""

    def __init__(self, device: torch.device, records: bool = True) -> None:
        self.device, self._records = device, records
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None  # type: ignore[no-untyped-call]
        self._done: torch.cuda.Event | None = None
        self._runs: Counter[Hashable] = Counter()
        self._graphs: dict[Hashable, torch.cuda.CUDAGraph] = {}

    @contextlib.contextmanager
    def open(self) -> Iterator[None]:
        """What torch does inside goes into this queue."""
        if self._stream is None:
            yield
        else:
            with _launching, torch.cuda.stream(self._stream):
                yield
                self._done = self._stream.record_event()

    def repeat(self, key: Hashable, work: Callable[[], object]) -> None:
        """Inside `open`: do work that is the same for each `key`, on the same tensors."""
        if key not in self._graphs:
            self._runs[place := (key, threading.get_ident())] += 1
            if self._stream is None or not self._records or self._runs[place] <= REHEARSALS:
                work()
                return
            graph = torch.cuda.CUDAGraph()
            pool = next((earlier.pool() for earlier in self._graphs.values()), None)
            graph.capture_begin(pool, capture_error_mode="thread_local")
            try:
                work()
            finally:
                graph.capture_end()
            self._graphs[key] = graph
        self._graphs[key].replay()

    def wait(self) -> None:
        if self.device.type == "mps":
            torch.mps.synchronize()
        elif self._done is not None:
            self._done.synchronize()  # not the stream: torch may have lent that to another too

    def buffers(self, *shape: int) -> tuple[Tensor, Tensor]:
        """A tensor on the host and one on the device, between which copies need no waiting."""
        host = torch.zeros(shape, pin_memory=self._stream is not None)
        return host, torch.zeros(shape, device=self.device)
