"""The state-space blocks: prompt-filtered (PFSSM) and density-aware reordering (DRSSM)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from mlworker.layers import Norm, padded
from mlworker.mdcnext.scan import selective_scan

STATES = 4
BANKS = 4
TEMPERATURE = 34
EPSILON = 1e-5
# The published network compares this with logits, not with probabilities.
POLARITY_LOGIT = 0.5


class Scan(nn.Module):
    """Scans a map row by row, or in four directions with the same weights, averaged."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.directions = 1
        # An attribute, so that an export can put in a form that its runtime has.
        self.recurrence = selective_scan
        self.rank = math.ceil(width / 16)
        self.select = nn.Linear(width, self.rank + 2 * STATES, bias=False)
        self.step = nn.Linear(self.rank, width)
        self.log_rates = nn.Parameter(torch.arange(1.0, STATES + 1).log().repeat(width, 1))
        self.skip = nn.Parameter(torch.ones(width))
        self.norm = nn.LayerNorm(width)
        # Steps from 0.001 to 0.1, so that some channels remember a few tokens and others several rows.
        self.step.bias.data = torch.logspace(-3, -1, width).expm1().log()

    def forward(self, x: Tensor, groups: Tensor | None) -> Tensor:
        """`groups` ranks the tokens, (batch, tokens): each group is scanned whole before the next."""
        tokens = x.flatten(2).mT
        if groups is None and self.directions == 1:
            y = self._scan(tokens)
        else:
            scans = [self._scan_in_order(tokens, order, groups) for order in self._orders(x)]
            y = scans[0] if len(scans) == 1 else torch.stack(scans).mean(0)
        y = self.norm(y.addcmul_(tokens, self.skip.to(y.dtype)))
        return y.unflatten(1, x.shape[2:]).permute(0, 3, 1, 2)

    def _orders(self, x: Tensor) -> list[Tensor]:
        grid = torch.arange(x.shape[2] * x.shape[3], device=x.device).view(x.shape[2:])
        if self.directions == 1:
            return [grid.flatten()]
        return [order for line in (grid.flatten(), grid.T.flatten()) for order in (line, line.flip(0))]

    def _scan_in_order(self, tokens: Tensor, order: Tensor, groups: Tensor | None) -> Tensor:
        batch, length, _ = tokens.shape
        if groups is not None:
            order = order[groups[:, order].argsort(dim=1, stable=True)]
        rows = torch.arange(batch * length, device=order.device)
        order = (order + rows[::length, None]).flatten()
        back = torch.empty_like(order).scatter_(0, order, rows)
        y = self._scan(tokens.flatten(0, 1).index_select(0, order).view(tokens.shape))
        return y.flatten(0, 1).index_select(0, back).view(tokens.shape)

    def _scan(self, u: Tensor) -> Tensor:
        step, write, read = self.select(u).split([self.rank, STATES, STATES], -1)
        return self.recurrence(u, self.step(step), -self.log_rates.exp(), write, read)


class Block(nn.Module):
    """Cuts a map into patches, filters and scans them, and puts the map together again."""

    def __init__(self, channels: int, patch: int, scanned: int) -> None:
        super().__init__()
        width = channels * patch**2
        self.patch = patch
        self.kernel = patch + 1
        self.embed = nn.Conv2d(channels, width, patch, patch)
        self.norm: nn.Module = Norm(width)
        self.enter = nn.Conv2d(width, scanned, 1, bias=False)
        self.scan = Scan(scanned)
        self.leave = nn.Conv2d(scanned, width, 1, bias=False)
        self.final_norm = nn.RMSNorm(width, eps=EPSILON)
        # Start close to the identity, so that the position within a patch need not be learned afresh.
        self.embed.weight.data = torch.eye(width).view(width, channels, patch, patch)
        self.embed.get_parameter("bias").data.zero_()
        self.leave.weight.data *= 0.1

    def fold_norm(self) -> None:
        """The residual needs the tokens as they were, so this norm folds into the layer after it."""
        norm, self.norm = self.norm.state_dict(), nn.Identity()
        scale = norm["weight"] / (norm["running_var"] + EPSILON).sqrt()
        self.enter.bias = nn.Parameter(
            self.enter.weight.flatten(1) @ (norm["bias"] - norm["running_mean"] * scale)
        )
        self.enter.weight.data *= scale[:, None, None]

    def tokens(self, x: Tensor) -> Tensor:
        return self.embed(padded(x, self.patch))

    def transform(
        self, x: Tensor, kernel: Tensor, bias: Tensor | None, groups: Tensor | None = None
    ) -> Tensor:
        tokens = self.tokens(x)
        u = F.conv2d(
            self.enter(self.norm(tokens)), kernel, bias, padding=self.kernel // 2, groups=len(kernel)
        )
        y = self.leave(self.scan(F.silu(u), groups)).add_(tokens)
        # RMS norm, written out: torch's makes several float32 copies on a CPU.
        mean_square = torch.linalg.vector_norm(y, dim=1, keepdim=True).float().square() / y.shape[1]
        y = (y * (mean_square + EPSILON).rsqrt().to(y.dtype)).mul_(
            self.final_norm.weight[:, None, None].to(y.dtype)
        )
        if y.requires_grad:
            # The shuffle hands its gradient back channels first, which slows the norm's several times.
            y.register_hook(lambda gradient: gradient.contiguous(memory_format=torch.channels_last))
        y = F.pixel_shuffle(y, self.patch)[:, :, : x.shape[2], : x.shape[3]]
        return y.contiguous(memory_format=torch.channels_last)


class PromptFiltered(Block):
    """PFSSM: the depthwise filter is mixed from four banks, in shares that the prompt decides."""

    def __init__(self, channels: int, patch: int, scanned: int) -> None:
        super().__init__(channels, patch, scanned)
        hidden = scanned // 4 + 1
        self.kernels = nn.Parameter(torch.randn(BANKS, scanned, 1, self.kernel, self.kernel) / self.kernel)
        self.biases = nn.Parameter(torch.zeros(BANKS, scanned))
        self.attention = nn.Sequential(
            nn.Linear(self.embed.out_channels, scanned, bias=False),
            nn.Linear(scanned, hidden, bias=False),
            nn.ReLU(),
            nn.Linear(hidden, BANKS),
        )

    def shares(self, prompt: Tensor) -> Tensor:
        """Each bank's share, averaged over a batch of prompts."""
        return (self.attention(self.tokens(prompt).mean((2, 3))).float() / TEMPERATURE).softmax(1).mean(0)

    def forward(self, x: Tensor, shares: Tensor) -> Tensor:
        kernel = (shares.view(-1, 1, 1, 1, 1) * self.kernels).sum(0)
        return self.transform(x, kernel, (shares[:, None] * self.biases).sum(0))


class Reordering(Block):
    """DRSSM: scans the anodes' tokens, then the background's, then the cathodes'."""

    def __init__(self, channels: int, patch: int, scanned: int) -> None:
        super().__init__(channels, patch, scanned)
        self.filter = nn.Conv2d(scanned, scanned, self.kernel, groups=scanned)

    def forward(self, x: Tensor, coarse: Tensor) -> Tensor:
        anode, cathode = (F.max_pool2d(coarse.detach(), self.patch).flatten(2) > POLARITY_LOGIT).unbind(1)
        groups = torch.where(cathode, 1, torch.where(anode, -1, 0))
        return self.transform(x, self.filter.weight, self.filter.bias, groups)
