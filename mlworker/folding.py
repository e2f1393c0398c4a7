"""Folding batch norms into their convolutions, for inference."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval


@torch.no_grad()
def fold_batch_norms(network: nn.Module) -> None:
    """In place. A batch norm is taken to follow the convolution that was registered just before it."""
    for module in list(network.eval().modules()):
        for (_, before), (name, norm) in pairwise(list(module.named_children())):
            conv = before[-1] if isinstance(before, nn.Sequential) and len(before) else before
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                fused = fuse_conv_bn_eval(conv, norm)
                conv.weight, conv.bias = fused.weight, fused.bias
                # Some of timm's norms hold their activation.
                setattr(module, name, getattr(norm, "act", nn.Identity()))
