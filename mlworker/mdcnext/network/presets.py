"""The sizes in which MDCNeXt comes."""

from dataclasses import dataclass

from labeling.errors import InputError


@dataclass(frozen=True)
class Preset:
    name: str
    # The timm model whose ImageNet weights start the backbone.
    imagenet: str | None
    # Channels and residual blocks at each of the five levels. None takes the timm model whole.
    stages: tuple[tuple[int, int], ...] | None
    # Channels at full size, and then at levels 1 to 5.
    widths: tuple[int, ...]
    # The state-space blocks' patch sizes and scanned channels: DRSSM, and then PFSSM at levels 1 to 5.
    patches: tuple[int, ...]
    scanned: tuple[int, ...]
    # How much longer a point's target is along the plates than across them.
    stretch: float
    # In pixels. Crowded tips would otherwise get targets too small to count in the loss.
    least_radius: float
    # At the paper's 1, the IoU term drives every peak to 0 or 1, and leaves no doubt to measure.
    entropy_weight: float


PAPER = Preset(
    "paper",
    imagenet="resnet50d.ra2_in1k",
    stages=None,
    widths=(64, 64, 64, 64, 64, 64),
    patches=(4, 4, 4, 2, 2, 2),
    scanned=(1024, 1024, 1024, 256, 256, 256),
    stretch=1.0,
    least_radius=0.0,
    entropy_weight=1.0,
)
COMPACT = Preset(
    "compact",
    imagenet="resnet18.a1_in1k",
    stages=((64, 0), (64, 2), (128, 2), (256, 2), (96, 1)),
    widths=(16, 32, 48, 64, 64, 64),
    patches=(4, 2, 2, 2, 2, 2),
    scanned=(64, 64, 96, 128, 128, 128),
    stretch=1.5,
    least_radius=1.5,
    entropy_weight=15.0,
)
TINY = Preset(
    "tiny",
    imagenet=None,
    stages=((16, 0), (16, 1), (16, 1), (16, 1), (16, 1)),
    widths=(8, 16, 16, 16, 16, 16),
    patches=(4, 2, 2, 2, 2, 2),
    scanned=(16, 16, 16, 16, 16, 16),
    stretch=1.5,
    least_radius=1.5,
    entropy_weight=15.0,
)
PRESETS = {preset.name: preset for preset in (PAPER, COMPACT, TINY)}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(
            "unknown_preset",
            "There is no preset called {name}. Choose one of: {choices}.",
            name=repr(name),
            choices=list(PRESETS),
        )
    return PRESETS[name]
