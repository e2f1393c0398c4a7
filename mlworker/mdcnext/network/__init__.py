"""The layers and sizes of MDCNeXt, and the reader of its authors' checkpoints."""
