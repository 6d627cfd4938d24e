import pytest
import torch

import azero
from azero.networks.checkpoint import Checkpoint

SOURCE = """
import math
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, observation_shape, actions, seats):
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(observation_shape[0], 4, 1, bias=False), nn.BatchNorm2d(4), nn.ReLU(),
            nn.Flatten(), nn.Dropout(0.1),
        )
        features = 4 * math.prod(observation_shape[1:])
        self.policy, self.value = nn.Linear(features, actions), nn.Linear(features, seats)

    def forward(self, x):
        x = self.body(x)
        return self.policy(x), self.value(x).tanh()

class Stubborn(Net):
    def forward(self, x):
        return super().forward(torch.tensor(x.numpy().tolist()) if x.sum() > 1 else x)

class Misshapen(Net):
    def forward(self, x):
        logits, values = super().forward(x)
        return logits, values[:, 0]
"""


@pytest.fixture
def train(tmp_path, tiny):
    (tmp_path / "my_net.py").write_text(SOURCE, encoding="utf-8")
    return lambda name: azero.train.train(
        "tictactoe",
        iterations=3,
        out=tmp_path / "run",
        settings=tiny,
        network=f"{tmp_path / 'my_net.py'}:{name}",
    )


def test_a_network_that_exports_plays_without_its_code(train, tmp_path, tictactoe):
    run = train("Net")
    module = azero.networks.modules.find_factory(f"{tmp_path / 'my_net.py'}:Net")((2, 3, 3), 9, 2)
    azero.networks.modules.load_weights(module, Checkpoint.load(run.checkpoint, tictactoe).weights)
    (tmp_path / "my_net.py").unlink()
    priors = [m.prior for m in azero.analyze(tictactoe, f"{run.agent},precision=fp32").moves]
    assert priors == pytest.approx(
        module.eval()(torch.zeros(1, 2, 3, 3))[0].softmax(1)[0].tolist(), abs=1e-5
    )


def test_a_network_that_does_not_export_runs_in_torch_when_named(train, tmp_path, caplog):
    run = train("Stubborn")
    assert "does not export" in caplog.text
    with pytest.raises(azero.AzeroError, match=r"network=my_net\.py:Stubborn"):
        azero.analyze("tictactoe", run.agent)
    spec = f"{run.agent},sims=20,network={tmp_path / 'my_net.py'}:Stubborn"
    assert azero.analyze("tictactoe", spec).simulations == 20


@pytest.mark.parametrize(
    ("name", "message"), [("Misshapen", r"\(2, 9\) and \(2, 2\)"), ("Nett", "no class")]
)
def test_a_wrong_network_is_explained(train, name, message):
    with pytest.raises(azero.AzeroError, match=message):
        train(name)


def test_a_huge_network_is_refused_before_it_is_made(tmp_path):
    settings = {"network.width": 4096, "network.blocks": 80}
    with pytest.raises(azero.AzeroError, match="over the limit of 200,000,000"):
        azero.train.train("tictactoe", out=tmp_path, settings=settings)


def test_auto_without_a_gpu_runs_the_graph_as_cpu_does(trained, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    auto, cpu = (
        azero.analyze("connect4", f"{trained.agent},sims=0,device={device}").value
        for device in ("auto", "cpu")
    )
    assert auto == cpu
