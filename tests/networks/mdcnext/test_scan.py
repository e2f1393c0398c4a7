import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest
import torch
from torch.nn import functional as F

from mlworker.mdcnext import scan
from mlworker.mdcnext.network.statespace import Scan


def inputs(tokens, step=0.0):
    torch.manual_seed(tokens)
    u, write, read = torch.randn(2, tokens, 6), torch.randn(2, tokens, 4), torch.randn(2, tokens, 4)
    return [
        x.double().requires_grad_() for x in (u, torch.randn_like(u) + step, -torch.rand(6, 4), write, read)
    ]


def assert_matches_recurrence(fast, arguments):
    outputs = fast(*arguments), scan.plain_scan(*arguments)
    results = [(y, *torch.autograd.grad(y.square().sum(), arguments)) for y in outputs]
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("tokens", [1, 2, 3, 16, 37, 100])
@pytest.mark.parametrize("states", [1, 1 << 20], ids=["in blocks", "whole"])
def test_portable_scan_and_its_gradients_match_the_recurrence(tokens, states, monkeypatch):
    monkeypatch.setattr(scan, "CPU_STATES", states)
    assert_matches_recurrence(scan.selective_scan, inputs(tokens))


@pytest.mark.parametrize("step", [-200.0, -7.0, 200.0])
def test_extreme_steps_neither_overflow_nor_vanish(step):
    arguments = inputs(64, step)
    single = scan.selective_scan(*(x.float() for x in arguments))
    torch.testing.assert_close(single.double(), scan.plain_scan(*arguments), rtol=1e-2, atol=1e-4)


def documented_kernel(u, delta, rates, write, read, delta_softplus=False):
    """The kernel needs CUDA, so its documented behaviour stands in: (batch, channels, tokens) throughout."""
    delta = F.softplus(delta) if delta_softplus else delta
    decay = torch.einsum("bdl,dn->lbdn", delta, rates).exp()
    states = [0]
    for kept, added in zip(decay, torch.einsum("bdl,bnl->lbdn", delta * u, write), strict=True):
        states.append(kept * states[-1] + added)
    return torch.einsum("lbdn,bnl->bdl", torch.stack(states[1:]), read)


def kernel_for_another_card(*arguments, **options):
    raise RuntimeError("CUDA error: no kernel image is available\nFor debugging consider")


@pytest.fixture
def install_mamba(monkeypatch):
    def install(kernel):
        module = SimpleNamespace(selective_scan_fn=kernel, __spec__=ModuleSpec("mamba_ssm", None))
        for name in ("mamba_ssm", "mamba_ssm.ops.selective_scan_interface"):
            monkeypatch.setitem(sys.modules, name, module)

    yield install
    scan.has_mamba.cache_clear()


def test_mamba_is_called_in_its_documented_layout(install_mamba):
    install_mamba(documented_kernel)
    assert_matches_recurrence(scan.mamba_scan, inputs(9))
    seeded = torch.get_rng_state()
    assert scan.has_mamba(torch.device("cpu"))
    assert torch.equal(torch.get_rng_state(), seeded)


@pytest.mark.parametrize("kernel", [kernel_for_another_card, lambda u, *_, **__: torch.zeros_like(u)])
def test_a_kernel_that_fails_its_first_call_is_named_once_and_not_used(kernel, install_mamba, caplog):
    install_mamba(kernel)
    assert [scan.has_mamba(torch.device("cpu")) for _ in range(2)] == [False, False]
    [warning] = caplog.messages
    assert warning.startswith("mamba-ssm failed its first call")


def sources_of(layer, token, groups=None):
    """The tokens of a 2 × 3 map that reach one token's output."""
    x = torch.randn(1, 8, 2, 3, requires_grad=True)
    layer(x, groups).flatten(2)[0, 0, token].backward()
    return x.grad.abs().sum(1).flatten().nonzero().flatten().tolist()


def test_one_direction_sees_only_earlier_tokens_and_four_see_all():
    torch.manual_seed(0)
    layer = Scan(8)
    assert sources_of(layer, 2) == [0, 1, 2]
    layer.directions = 4
    assert sources_of(layer, 2) == [0, 1, 2, 3, 4, 5]


def test_groups_are_scanned_one_after_another_and_put_back():
    torch.manual_seed(0)
    assert sources_of(Scan(8), 2, groups=torch.tensor([[1, 0, 0, 0, -1, 1]])) == [1, 2, 4]
