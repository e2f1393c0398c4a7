"""A trained network with all that is needed to use it, and its file."""

from dataclasses import dataclass
from pathlib import Path

from labeling.errors import InputError
from mlworker import checkpoints
from mlworker.eafnet.canvas import Canvas
from mlworker.eafnet.network import PRESETS, EAFNet

KIND = "defects"


@dataclass(frozen=True)
class Model:
    network: EAFNet
    preset: str
    classes: list[str]
    canvas: Canvas
    attention: bool
    # False if it could not find the defects that it was trained on.
    has_learned: bool = True

    def save(self, path: Path) -> None:
        metadata = {
            "kind": KIND,
            "preset": self.preset,
            "classes": self.classes,
            "canvas": self.canvas,
            "attention": self.attention,
            "has_learned": self.has_learned,
        }
        checkpoints.save(path, checkpoints.halved(self.network.state_dict()), metadata)

    @classmethod
    def load(cls, path: Path) -> "Model":
        saved = checkpoints.load(path)
        about = saved.metadata
        if about.get("kind") != KIND:
            raise InputError(f"{path.name} is not a model of casing defects.")
        network = EAFNet(PRESETS[about["preset"]], len(about["classes"]), about["attention"])
        network.load_state_dict(saved.tensors)
        return cls(
            network.eval(),
            about["preset"],
            about["classes"],
            Canvas(*about["canvas"]),
            about["attention"],
            about.get("has_learned", True),
        )

    def inherit(self, earlier: "Model") -> None:
        """Take an earlier model's weights. Classes go by key, and one that is new keeps its untrained row."""
        weights = self.network.state_dict()
        for name, theirs in earlier.network.state_dict().items():
            if name.startswith("class_head.output."):
                for key in set(self.classes) & set(earlier.classes):
                    weights[name][self.classes.index(key)] = theirs[earlier.classes.index(key)]
            elif name in weights:
                weights[name].copy_(theirs)
