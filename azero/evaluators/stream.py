"""All the calls that are CUDA's own: streams, pinned memory and graphs.

On any other device a `DeviceStream` does the work at once, so its users are the same everywhere.
"""

import contextlib
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator

import torch
from torch import Tensor

from azero.evaluators.device import Device, explaining_full_memory

WARM_UP_RUNS = 2
"""Work runs as usual this often before it is recorded, so that CUDA's libraries can set themselves
up. They do that for each thread."""

# Nothing may be launched while a graph is being recorded. Waiting does not need the lock.
_launching = threading.RLock()


class DeviceStream:
    """A queue of work for a device, which runs beside the queues of other threads."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._stream = torch.cuda.Stream() if device.type == "cuda" else None  # type: ignore[no-untyped-call]
        # A blocking event lets the waiting thread sleep. Any other spins on its core.
        self._done = torch.cuda.Event(blocking=True) if self._stream else None  # type: ignore[no-untyped-call]
        self._runs: Counter[Hashable] = Counter()
        self._graphs: dict[Hashable, torch.cuda.CUDAGraph] = {}

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        """What torch does inside this block goes into this queue."""
        with explaining_full_memory(self.device):
            if self._done is None:
                yield
            else:
                with _launching, torch.cuda.stream(self._stream):
                    yield
                    self._done.record()

    def run_as_graph(self, key: Hashable, work: Callable[[], object]) -> None:
        """Inside `active`: do `work`, which for one `key` is always the same kernels on the same
        tensors. After a warm-up it is recorded as a CUDA graph, and from then on replayed."""
        if key not in self._graphs:
            self._runs[place := (key, threading.get_ident())] += 1
            if not self.device.cuda_graphs or self._runs[place] <= WARM_UP_RUNS:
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
        """Return when all the work in this queue is done."""
        if self.device.type == "mps":
            torch.mps.synchronize()
        elif self._done is not None:
            self._done.synchronize()  # not the stream, which torch may also have given to another

    def buffers(self, *shape: int) -> tuple[Tensor, Tensor]:
        """A tensor on the host and one on the device, between which copies do not block."""
        on_device = torch.zeros(shape, device=self.device.type)
        if self.device.type == "cpu":
            return on_device, on_device
        return torch.zeros(shape, pin_memory=self._stream is not None), on_device
