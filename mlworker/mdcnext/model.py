"""An endpoints model as one file: the point network with its prompt, and the network that finds the zone."""

from dataclasses import dataclass
from pathlib import Path

from labeling.errors import InputError
from mlworker import checkpoints
from mlworker.mdcnext.network import MDCNeXt
from mlworker.mdcnext.presets import preset_named
from mlworker.mdcnext.region_network import RegionNet
from mlworker.mdcnext.zone_network import ZoneNet

KIND = "endpoints"
STARTER = Path(__file__).with_name("starter.safetensors")
LOCATORS: dict[str, type[ZoneNet | RegionNet]] = {"zone": ZoneNet, "region": RegionNet}


@dataclass(frozen=True)
class Model:
    points: MDCNeXt
    # The authors' checkpoints bring their region network, and with it their way of cropping.
    locator: ZoneNet | RegionNet

    @classmethod
    def load(cls, path: Path) -> "Model":
        saved = checkpoints.load(path)
        if saved.metadata.get("kind") != KIND:
            raise InputError(f"{path.name} is not a model for plate endpoints.")
        try:
            name = saved.metadata["locator"]
            model = cls(MDCNeXt(preset_named(saved.metadata["preset"])), LOCATORS[name]())
            model.points.eval().load_state_dict(saved.part("points"))
            model.locator.eval().load_state_dict(saved.part(name))
        except (KeyError, RuntimeError) as error:
            raise InputError(f"{path.name} is damaged: its tensors do not fit its networks.") from error
        return model

    def save(self, path: Path, half: bool = False, **notes: object) -> None:
        name = next(name for name, network in LOCATORS.items() if isinstance(self.locator, network))
        tensors = checkpoints.prefixed("points", self.points.state_dict())
        tensors |= checkpoints.prefixed(name, self.locator.state_dict())
        metadata = {**notes, "kind": KIND, "preset": self.points.preset.name, "locator": name}
        checkpoints.save(path, checkpoints.halved(tensors) if half else tensors, metadata)
