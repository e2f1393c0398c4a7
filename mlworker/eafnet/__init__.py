"""EAF-Net, the detector of casing defects."""
