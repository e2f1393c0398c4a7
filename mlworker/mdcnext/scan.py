"""The selective scan: h ← exp(Δ·A)·h + Δ·B·u and y = C·h, token by token, with Δ = softplus(step)."""

import logging
import math
from functools import cache
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from mlworker.device import first_line

logger = logging.getLogger(__name__)

# States held at once on a CPU: few enough to stay in its cache from one pass over them to the next.
CPU_STATES = 1 << 20


def selective_scan(u: Tensor, step: Tensor, rates: Tensor, write: Tensor, read: Tensor) -> Tensor:
    """y for `u` and `step` (batch, tokens, width), A (width, states), B and C (batch, tokens, states)."""
    with torch.autocast(u.device.type, enabled=False):
        scan = mamba_scan if u.is_cuda and has_mamba(u.device) else portable_scan
        return scan(u, step, rates, write, read)


@cache
def has_mamba(device: torch.device) -> bool:
    """Whether mamba-ssm is installed, and its first call on this card agrees with the recurrence."""
    if not find_spec("mamba_ssm"):
        return False
    # Its own generator, so that a seeded training run draws the same numbers with or without this check.
    noise = torch.randn(5, 1, 8, 8, generator=torch.Generator().manual_seed(0))
    try:
        u, step, rates, write, read = noise.to(device)
        arguments = u, step, -rates[0].abs(), write, read
        torch.testing.assert_close(mamba_scan(*arguments), plain_scan(*arguments), rtol=1e-2, atol=1e-2)
    except Exception as error:  # A kernel built for another torch or card raises anything.
        logger.warning("mamba-ssm failed its first call, so the portable scan is used: %s", first_line(error))
        return False
    return True


def mamba_scan(u: Tensor, step: Tensor, rates: Tensor, write: Tensor, read: Tensor) -> Tensor:
    from mamba_ssm.ops.selective_scan_interface import selective_scan_fn

    u_, step_, write_, read_ = (x.to(u.dtype).mT.contiguous() for x in (u, step, write, read))
    return selective_scan_fn(u_, step_, rates, write_, read_, delta_softplus=True).mT


def portable_scan(u: Tensor, step: Tensor, rates: Tensor, write: Tensor, read: Tensor) -> Tensor:
    """A parallel prefix scan in plain torch. States are kept at the precision of `rates`."""
    batch, tokens, _ = u.shape
    length = max(CPU_STATES // (batch * rates.numel()), 16) if u.is_cpu else tokens
    # As powers of two, which a CPU computes several times faster than powers of e.
    rates = rates.T.contiguous() / math.log(2)
    state = rates.new_zeros(batch, *rates.shape)
    outputs = []
    for block in zip(*(x.split(length, 1) for x in (u, step, write, read)), strict=True):
        u_, step_, write_, read_ = (x.to(rates.dtype) for x in block)
        delta = _softplus(step_)
        decay = (delta[:, :, None] * rates).exp2_()
        states = _Recurrence.apply(decay, (delta * u_)[:, :, None] * write_[..., None], state)
        state = states[:, -1]
        outputs.append((states * read_[..., None]).sum(2).to(u.dtype))
    return torch.cat(outputs, 1)


def plain_scan(u: Tensor, step: Tensor, rates: Tensor, write: Tensor, read: Tensor) -> Tensor:
    """The recurrence as it is written, to check the fast paths against."""
    state = rates.new_zeros(len(u), *rates.shape)
    outputs = []
    for u_, step_, write_, read_ in zip(*(x.unbind(1) for x in (u, step, write, read)), strict=True):
        delta = F.softplus(step_)
        state = (delta[..., None] * rates).exp() * state + (delta * u_)[..., None] * write_[:, None]
        outputs.append((state * read_[:, None]).sum(-1))
    return torch.stack(outputs, 1)


def _softplus(x: Tensor) -> Tensor:
    # torch's own goes through log1p, which costs a CPU more than the rest of the scan.
    return (x + x.abs()) / 2 - x.abs().sigmoid().log() if x.is_cpu else F.softplus(x)


class _Recurrence(torch.autograd.Function):
    """h[t] = decay[t] · h[t − 1] + inputs[t] along axis 1, written over `inputs`."""

    @staticmethod
    def forward(ctx: Any, decay: Tensor, inputs: Tensor, initial: Tensor) -> Tensor:
        inputs[:, 0].addcmul_(decay[:, 0], initial)
        _accumulate(decay, inputs)
        ctx.mark_dirty(inputs)
        ctx.save_for_backward(decay, inputs, initial)
        return inputs

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        decay, states, initial = ctx.saved_tensors
        # The same recurrence from the last token to the first, each decaying by its successor's factor.
        successors = torch.arange(decay.shape[1], 0, -1, device=decay.device) % decay.shape[1]
        total = gradient.flip(1)
        _accumulate(decay.index_select(1, successors), total)
        total = total.flip(1)
        by_decay = torch.empty_like(total)
        torch.mul(total[:, 1:], states[:, :-1], out=by_decay[:, 1:])
        torch.mul(total[:, 0], initial, out=by_decay[:, 0])
        return by_decay, total, total[:, 0] * decay[:, 0]


def _accumulate(decay: Tensor, values: Tensor) -> None:
    """Join neighbours into pairs, solve the half as long recurrence of pairs, then fill in the rest."""
    length = values.shape[1]
    if length < 2:
        return
    odd, odd_decay = values[:, 1::2], decay[:, 1::2]
    odd.addcmul_(odd_decay, values[:, : length - 1 : 2])
    if length > 2:
        _accumulate(odd_decay * decay[:, : length - 1 : 2], odd)
        values[:, 2::2].addcmul_(decay[:, 2::2], values[:, 1 : length - 1 : 2])
