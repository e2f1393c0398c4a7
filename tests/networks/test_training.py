import json
from itertools import count

import pytest
import safetensors.torch
import torch
from torch import nn

from labeling.errors import InputError
from mlworker import checkpoints, training
from mlworker.training import Budget, Diverged, TrainConfig, cosine, prefetched, train


def noise(step):
    return torch.randn(4, 2, 5, 5, generator=torch.Generator().manual_seed(step))


def config(**changes):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Conv2d(2, 2, 3, padding=1), nn.BatchNorm2d(2)).to(
        memory_format=torch.channels_last
    )
    settings = {
        "batches": lambda done: prefetched(noise, done),
        "loss": lambda batch: (network(batch).float() - batch).square().mean(),
        "optimizer": torch.optim.Adam(network.parameters(), 0.1, fused=True),
        "schedule": cosine(),
    }
    return TrainConfig(network, **settings | changes)


class Stop(Exception):
    pass


def test_the_loss_falls_and_the_last_step_is_reported():
    steps = []
    assert train(config(), Budget(60), steps.append) == 60
    assert (steps[0].done, steps[-1].done, steps[-1].total) == (1, 60, 60)
    assert steps[-1].loss < steps[0].loss / 2


def test_a_resumed_run_ends_on_the_same_weights_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "REPORT_SECONDS", 0)
    whole, resumed, steps = config(averaging=0.9), config(averaging=0.9), []
    train(whole, Budget(10))

    def stop(step):
        if step.done == 4:
            raise Stop

    with pytest.raises(Stop):
        train(config(averaging=0.9), Budget(10), stop, tmp_path / "run", checkpoint_seconds=0)
    train(resumed, Budget(10), steps.append, tmp_path / "run")
    assert [step.done for step in steps] == [5, 6, 7, 8, 9, 10]
    torch.testing.assert_close(resumed.network.state_dict(), whole.network.state_dict())


def test_a_time_budget_ends_the_run_before_its_steps(monkeypatch):
    monkeypatch.setattr(training, "monotonic", count().__next__)
    assert train(config(), Budget(steps=100, seconds=5)) == 5


def test_checkpoints_come_early_and_then_less_often(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "monotonic", count().__next__)
    saved = []
    monkeypatch.setattr(
        checkpoints, "save", lambda path, tensors, metadata: saved.append(metadata["seconds"])
    )
    train(config(), Budget(seconds=50), checkpoint=tmp_path / "run", checkpoint_seconds=10)
    assert saved == [3, 6, 12, 22, 32, 42, 50]


def test_a_batch_is_asked_for_only_after_the_loss_before_it():
    events, plain = [], config()

    def batches(done):
        for step in count(done):
            events.append("batch")
            yield noise(step)

    def loss(batch):
        events.append("loss")
        return plain.loss(batch)

    train(TrainConfig(plain.network, batches, loss, plain.optimizer, plain.schedule), Budget(3))
    assert events == ["batch", "loss"] * 3


def test_a_diverged_run_raises_and_saves_nothing(tmp_path):
    with pytest.raises(Diverged):
        train(config(batches=lambda _: [noise(0) * torch.nan]), Budget(1), checkpoint=tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_a_checkpoint_keeps_its_tensors_and_metadata(tmp_path):
    weights = {"kernel": torch.ones(2, 2), "variance": torch.tensor([1e6])}
    checkpoints.save(
        tmp_path / "model", checkpoints.prefixed("net", checkpoints.halved(weights)), {"kind": "x"}
    )
    saved = checkpoints.load(tmp_path / "model")
    assert saved.metadata == {"kind": "x", "version": checkpoints.VERSION}
    torch.testing.assert_close(saved.part("net"), weights, check_dtype=False)


def file_with(header):
    return safetensors.torch.save({"a": torch.ones(9)}, header)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (file_with({"platemark": json.dumps({"version": 1})})[:-4], "damaged"),
        (file_with({"platemark": "{"}), "damaged"),
        (file_with(None), "not a Platemark model"),
        (file_with({"platemark": json.dumps({"version": 99})}), "later version"),
    ],
    ids=["empty", "cut short", "bad header", "foreign", "newer"],
)
def test_an_unusable_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        checkpoints.load(tmp_path / "model")
