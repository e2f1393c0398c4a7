"""Model files and training checkpoints: safetensors with one versioned JSON header, and never a pickle."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from labeling.disk import whole_file
from labeling.errors import InputError

VERSION = 2
HEADER = "platemark"

Tensors = Mapping[str, Tensor]


@dataclass(frozen=True)
class Checkpoint:
    tensors: Tensors
    metadata: dict[str, Any]

    def part(self, name: str) -> dict[str, Tensor]:
        """The tensors that were saved as `prefixed(name, ...)`."""
        prefix = f"{name}."
        return {
            key.removeprefix(prefix): value for key, value in self.tensors.items() if key.startswith(prefix)
        }


def prefixed(name: str, tensors: Tensors) -> dict[str, Tensor]:
    return {f"{name}.{key}": value for key, value in tensors.items()}


def halved(tensors: Tensors) -> dict[str, Tensor]:
    """Kernels and matrices in float16, for a file of half the size. Norm statistics need their range."""
    return {
        key: value.half() if value.is_floating_point() and value.ndim > 1 else value
        for key, value in tensors.items()
    }


def save(path: Path, tensors: Tensors, metadata: Mapping[str, Any]) -> None:
    """Write the file whole or not at all."""
    # Copied, because safetensors refuses tensors that share memory.
    packed = {
        key: value.detach().to("cpu", copy=True, memory_format=torch.contiguous_format)
        for key, value in tensors.items()
    }
    header = {HEADER: json.dumps({**metadata, "version": VERSION})}
    with whole_file(path) as file:
        file.write(safetensors.torch.save(packed, header))


def load(path: Path) -> Checkpoint:
    with _opened(path) as (file, metadata):
        return Checkpoint(file.get_tensors(), metadata)


def read_metadata(path: Path) -> dict[str, Any]:
    with _opened(path) as (_, metadata):
        return metadata


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    if not path.is_file():
        raise InputError("missing_model", "There is no model file at {path}.", path=str(path))
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = json.loads((file.metadata() or {}).get(HEADER, "null"))
            if not isinstance(metadata, dict) or not isinstance(metadata.get("version"), int):
                raise InputError("not_a_model", "{file} is not a Platemark model file.", file=path.name)
            if metadata["version"] > VERSION:
                raise InputError(
                    "newer_model",
                    "{file} was written by a later version of Platemark. Upgrade to use it.",
                    file=path.name,
                )
            yield file, metadata
    except (safetensors.SafetensorError, json.JSONDecodeError) as error:
        raise InputError(
            "damaged_model",
            "{file} is damaged or is not a model file ({cause}).",
            file=path.name,
            cause=str(error),
        ) from error
