import shutil

import numpy as np
import pytest

import azero
from azero.evaluators.onnx import onnxruntime
from azero.networks.finding import LATEST, shipped_checkpoint


def test_the_file_alone_gives_the_agents_priors_and_value_by_its_documented_use(connect4, tmp_path):
    session = onnxruntime.InferenceSession(
        azero.export("connect4", tmp_path / "a.onnx").read_bytes()
    )
    notes = session.get_modelmeta().custom_metadata_map
    positions = [azero.Position(connect4).after(moves) for moves in ("", "443", "1111114")]
    batch = np.stack([connect4.observe(p.state) for p in positions], dtype=np.float32)
    logits, values = session.run(["logits", "values"], {"observations": batch})
    for position, row, value in zip(positions, logits, values, strict=True):
        expected = azero.analyze(
            connect4, "az:sims=0,precision=fp32", moves="".join(position.moves)
        )
        weights = np.exp(row[list(position.legal)] / float(notes["softness"]))
        assert weights / weights.sum() == pytest.approx([m.prior for m in expected.moves], abs=1e-4)
        assert value[0] == pytest.approx(expected.value, abs=1e-4)
    assert notes["game"] == "connect4"
    assert notes["observations"].startswith(f"float32 [batch, {batch.shape[1]}, 6, 7].")
    assert notes["logits"].startswith("float32 [batch, 7].")
    assert [path.name for path in tmp_path.iterdir()] == ["a.onnx"]


def test_a_run_exports_its_latest_checkpoint_and_replaces_no_file(cli, tmp_path):
    shutil.copy(shipped_checkpoint("tictactoe"), tmp_path / LATEST)
    assert cli("export", tmp_path, "--out", tmp_path / "a.onnx").status == 0
    written = (tmp_path / "a.onnx").read_bytes()
    assert written == azero.export(tmp_path / LATEST, tmp_path / "b.onnx").read_bytes()
    assert "already exists" in cli("export", "connect4", "--out", tmp_path / "a.onnx").err
    assert (tmp_path / "a.onnx").read_bytes() == written


def test_what_is_not_a_network_is_refused(cli, tmp_path):
    (cut := tmp_path / "cut").write_bytes(shipped_checkpoint("tictactoe").read_bytes()[:-9])
    patterns = shipped_checkpoint("connect4", "dyna2")
    for source, cause in ((cut, "cut short"), (patterns, "patterns"), (tmp_path, "no checkpoint")):
        done = cli("export", source, "--out", tmp_path / "a.onnx")
        assert (done.status, done.err.count("\n")) == (2, 1)
        assert cause in done.err
    assert not (tmp_path / "a.onnx").exists()


@pytest.mark.parametrize("name", ["a.npz", "a", "a.onnx.txt"])
def test_onnx_is_not_written_under_the_name_of_another_format(tmp_path, name):
    with pytest.raises(azero.AzeroError, match=r"must end in \.onnx"):
        azero.export("tictactoe", tmp_path / name)
    assert not list(tmp_path.iterdir())
