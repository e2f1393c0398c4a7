"""Where networks run, and in what precision."""

import ctypes
import logging
import os
import platform
from functools import cache

import torch
from torch.nn import functional as F

logger = logging.getLogger(__name__)

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


@cache
def default_device() -> torch.device:
    """The device that is asked for, or the CPU if that one fails its first call."""
    device = wanted_device()
    if fault := device_fault(device):
        logger.warning("The networks run on the CPU, because %s failed its first call: %s", device, fault)
        return torch.device("cpu")
    return device


def wanted_device() -> torch.device:
    """The GPU if there is one, unless PLATEMARK_DEVICE names a device such as `cpu` or `cuda:1`."""
    return torch.device(
        os.environ.get("PLATEMARK_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    )


def device_fault(device: torch.device) -> str | None:
    """Why it cannot compute. torch reports a card as available even when it has no kernels for it."""
    if device.type == "cpu":
        return None
    try:
        ones = torch.ones(1, 1, 4, 4, device=device)
        F.conv2d(ones @ ones, ones).item()
    except (RuntimeError, AssertionError) as error:
        return first_line(error)
    return None


def first_line(error: Exception) -> str:
    """torch follows a cause with paragraphs on debugging."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def device_name(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """A context that computes in bfloat16 where the hardware has it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and has_bfloat16(device))


@cache
def keep_freed_memory() -> None:
    """Stop glibc returning each large tensor to the kernel, only to fault its pages in for the next layer."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)
