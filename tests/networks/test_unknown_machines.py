"""Devices that we have never met, played by stand-ins on the CPU."""

import threading
from functools import partial

import numpy as np
import pytest
import torch

import azero
from azero.evaluators import device as devices
from azero.evaluators import torch as inference
from azero.evaluators.device import CPU, Device, without_failing_speedups
from azero.files import make_writable_folder
from azero.networks.modules import trial_tower
from azero.parallel.threads import run_in_threads
from azero.train.learning import device as learning
from azero.train.learning.learner import Learner
from azero.train.recipes.schema import Recipe
from azero.train.resources import plan_resources

cpu_only = pytest.mark.skipif(torch.cuda.is_available(), reason="the stand-in needs a real failure")


@pytest.fixture(autouse=True)
def nothing_remembered():
    for remembered in (inference.checked_for_inference, learning.checked_for_learning):
        remembered.cache_clear()
    azero.errors.warn_once.cache_clear()


@cpu_only
def test_a_gpu_that_torch_has_no_kernels_for_is_passed_over(monkeypatch, tiny, tmp_path, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert inference.find_device("auto") == CPU
    assert learning.find_learner_device("auto").type == "cpu"
    assert "The CPU is used, since the cuda device does not work" in caplog.text
    with pytest.raises(azero.AzeroError, match="the cuda device does not work"):
        azero.train.train("tictactoe", out=tmp_path, settings=tiny, device="cuda")


@cpu_only
def test_a_torch_without_cuda_beside_an_nvidia_driver_is_explained(monkeypatch, caplog):
    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.version, "cuda", None)
    assert inference.find_device("auto") == CPU
    assert "built without CUDA" in caplog.text


@pytest.mark.parametrize("broken", devices.SPEEDUPS)
def test_only_the_speed_up_that_fails_is_given_up(broken, caplog):
    def check(device):
        if getattr(device, broken):
            raise RuntimeError("no kernel image")

    fastest = Device("cuda", True, True, True, True)
    assert without_failing_speedups(fastest, check) == fastest._replace(**{broken: False})
    assert "no kernel image" in caplog.text


def test_silently_wrong_outputs_are_noticed(monkeypatch):
    inference.check_inference(CPU)
    real = inference.torch_evaluator
    seen = []

    def ignoring_new_inputs(*given):
        return lambda observations: seen.append(observations) or real(*given)(seen[0])

    monkeypatch.setattr(inference, "torch_evaluator", ignoring_new_inputs)
    with pytest.raises(ArithmeticError):
        inference.check_inference(CPU)


def test_a_wrong_gradient_of_pooling_on_channels_last_is_avoided(monkeypatch):
    pool = torch.nn.functional.avg_pool2d

    def faulty(features, size):
        pooled = pool(features, size)
        if not features.is_contiguous():
            pooled.register_hook(lambda gradient: gradient.flip(1))
        return pooled

    fastest = Device("cpu", True, True, True)
    assert without_failing_speedups(fastest, learning.check_learning) == fastest
    monkeypatch.setattr(torch.nn.functional, "avg_pool2d", faulty)
    assert without_failing_speedups(fastest, learning.check_learning) == fastest._replace(
        channels_last=False
    )


def test_a_gpu_without_bfloat16_trains_in_float32(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: False)
    monkeypatch.setattr(learning, "checked_for_inference", Device)
    monkeypatch.setattr(learning, "check_learning", lambda device: None)
    assert learning.checked_for_learning("cuda") == Device("cuda", False, True, True, True)


def test_metal_is_called_from_one_thread(monkeypatch, connect4):
    threads = set()

    class Spy:
        def __init__(self, *_):
            self(None)

        def __call__(self, _):
            threads.add(threading.get_ident())

    monkeypatch.setattr(inference, "TorchEvaluator", Spy)
    evaluators = [inference.torch_evaluator(trial_tower(), Device("mps")) for _ in range(4)]
    run_in_threads([partial(each, None) for each in evaluators])
    assert len(threads) == 1
    assert plan_resources(connect4, Recipe(), Device("mps"), 2, None).selfplay_device == CPU


def test_a_full_device_gives_one_clear_line(monkeypatch, cli, tiny, tmp_path):
    def fail(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr(Learner, "_descend", fail)
    settings = (f"--set={key}={value}" for key, value in tiny.items())
    done = cli("train", "tictactoe", "--device=cpu", "--out", tmp_path, *settings)
    assert done.status == 2
    assert "is out of memory; close other programs" in done.err
    tower = trial_tower()
    monkeypatch.setattr(type(tower), "forward", fail)
    with pytest.raises(azero.AzeroError, match="out of memory"):
        inference.TorchEvaluator(tower, CPU)(np.zeros((1, 3, 5, 5), "f4"))


def test_a_folder_that_denies_writes_is_tried_once(monkeypatch, tmp_path):
    """On Windows, `tempfile` takes this error for a clash of names, and tries another for ever."""
    tried = []

    def deny(path, *_, **__):
        tried.append(path)
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr("os.open", deny)
        patch.setattr("tempfile.TemporaryFile", None)
        make_writable_folder(tmp_path)
    assert len(tried) == 1
