"""Where networks run, and in what precision."""

import ctypes
import os
import platform
from functools import cache

import torch

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


@cache
def default_device() -> torch.device:
    """The GPU if there is one, unless PLATEMARK_DEVICE names a device such as `cpu` or `cuda:1`."""
    return torch.device(
        os.environ.get("PLATEMARK_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    )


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
