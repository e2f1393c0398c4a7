"""Folding batch norms into their convolutions, for inference."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_weights

from mlworker.mdcnext.statespace import Block


@torch.no_grad()
def fold_batch_norms(network: nn.Module) -> None:
    """In place. A batch norm is taken to follow the convolution that was registered just before it."""
    for module in list(network.eval().modules()):
        if isinstance(module, Block):
            module.fold_norm()
        for (_, before), (name, norm) in pairwise(list(module.named_children())):
            conv = before[-1] if isinstance(before, nn.Sequential) and len(before) else before
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                assert norm.running_mean is not None
                assert norm.running_var is not None
                conv.weight, conv.bias = fuse_conv_bn_weights(
                    conv.weight,
                    conv.bias,
                    norm.running_mean,
                    norm.running_var,
                    norm.eps,
                    norm.weight,
                    norm.bias,
                )
                setattr(module, name, nn.Identity())
