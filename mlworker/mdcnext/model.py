"""An endpoints model as one file: the point network with its prompt, and the network that finds the zones."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from torch import nn

from labeling.errors import InputError
from mlworker import checkpoints
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import preset_named
from mlworker.mdcnext.network.region import RegionNet
from mlworker.mdcnext.predict.calibration import Calibration
from mlworker.zones.network import SingleZoneNet, ZoneNet

KIND = "endpoints"
STARTER = Path(__file__).with_name("starter.safetensors")
# Files of version 1 bring a network for one zone, and the authors' checkpoints their region network.
LOCATORS: dict[str, type[nn.Module]] = {"zones": ZoneNet, "zone": SingleZoneNet, "region": RegionNet}


@dataclass(frozen=True)
class Model:
    points: MDCNeXt
    # It decides how frames are cropped and how maps are decoded.
    locator: nn.Module
    calibration: Calibration = field(default_factory=Calibration)

    @classmethod
    def load(cls, path: Path) -> "Model":
        saved = checkpoints.load(path)
        if saved.metadata.get("kind") != KIND:
            raise InputError("wrong_model_kind", "{file} is not a model for plate endpoints.", file=path.name)
        try:
            name, calibration = (
                saved.metadata["locator"],
                Calibration(**saved.metadata.get("calibration", {})),
            )
            model = cls(MDCNeXt(preset_named(saved.metadata["preset"])), LOCATORS[name](), calibration)
            model.points.eval().load_state_dict(saved.part("points"))
            model.locator.eval().load_state_dict(saved.part(name))
        except (KeyError, TypeError, RuntimeError) as error:
            raise InputError(
                "damaged_model", "{file} is damaged: its tensors do not fit its networks.", file=path.name
            ) from error
        return model

    @property
    def locator_name(self) -> str:
        return next(name for name, network in LOCATORS.items() if isinstance(self.locator, network))

    def save(self, path: Path, half: bool = False, **notes: object) -> None:
        tensors = checkpoints.prefixed("points", self.points.state_dict())
        tensors |= checkpoints.prefixed(self.locator_name, self.locator.state_dict())
        metadata = {
            **notes,
            "kind": KIND,
            "preset": self.points.preset.name,
            "locator": self.locator_name,
            "calibration": asdict(self.calibration),
        }
        checkpoints.save(path, checkpoints.halved(tensors) if half else tensors, metadata)
