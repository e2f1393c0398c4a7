"""What the zone network says of each cell of a view, channel by channel."""

from labeling.geometry.zones import TONES

# The side of a cell, in pixels of the view.
STRIDE = 8
# A cell outside every zone is what "blank" means, so that condition needs no channel.
ZONE_CONDITIONS = ("ok", "overexposed", "cut_off")
# Channel counts. All are logits, but the direction of the anodes and the logarithm of the pitch.
FIELDS = {
    "mask": 1,
    "direction": 2,
    "log_pitch": 1,
    "tone": len(TONES),
    "condition": len(ZONE_CONDITIONS),
}
# The mask leaves out this much of a zone's margin, in pitches, so that neighbouring zones stay apart.
MASK_INSET = (1.0, 1.5)
