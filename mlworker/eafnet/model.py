"""A trained network with all that is needed to use it, and its file."""

from dataclasses import asdict, dataclass
from pathlib import Path

from labeling.errors import InputError
from mlworker import checkpoints
from mlworker.eafnet.detector import DetectorConfig
from mlworker.eafnet.network import PRESETS, EAFNet

KIND = "defects"


@dataclass(frozen=True)
class Model:
    network: EAFNet
    preset: str
    config: DetectorConfig
    attention: bool

    def save(self, path: Path) -> None:
        metadata = {"kind": KIND, "preset": self.preset, "attention": self.attention, **asdict(self.config)}
        checkpoints.save(path, checkpoints.halved(self.network.state_dict()), metadata)

    @classmethod
    def load(cls, path: Path) -> "Model":
        saved = checkpoints.load(path)
        about = saved.metadata
        if about.get("kind") != KIND:
            raise InputError("not_a_casing_model", "{name} is not a model of casing defects.", name=path.name)
        network = EAFNet(PRESETS[about["preset"]], len(about["classes"]), about["attention"])
        network.load_state_dict(saved.tensors)
        return cls(network.eval(), about["preset"], DetectorConfig.from_metadata(about), about["attention"])

    def inherit(self, earlier: "Model") -> None:
        """Take an earlier model's weights. Classes go by key, and one that is new keeps its untrained row."""
        weights, our_classes, their_classes = (
            self.network.state_dict(),
            self.config.classes,
            earlier.config.classes,
        )
        for name, theirs in earlier.network.state_dict().items():
            if name.startswith("class_head.output."):
                for key in set(our_classes) & set(their_classes):
                    weights[name][our_classes.index(key)] = theirs[their_classes.index(key)]
            elif name in weights:
                weights[name].copy_(theirs)
