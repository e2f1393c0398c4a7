"""A station file: a zip of ONNX networks, and a manifest with the limits and the threshold."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import msgspec

from labeling.errors import InputError
from labeling.inspection.limits import Setup

VERSION = 1
MANIFEST = "platemark.json"


class _Versioned(msgspec.Struct):
    version: int


class _Manifest(_Versioned):
    setup: Setup
    settings: dict[str, Any]


@dataclass(frozen=True)
class StationFile:
    setup: Setup
    # What the kind's predictor needs beside its networks.
    settings: dict[str, Any]
    graphs: Mapping[str, bytes]

    def write(self, file: IO[bytes]) -> None:
        """The same content always gives the same bytes."""
        manifest = _Manifest(VERSION, replace(self.setup, weights=None), self.settings)
        with ZipFile(file, "w") as archive:
            # The hook turns a message, such as a model's name, into its English.
            archive.writestr(ZipInfo(MANIFEST), msgspec.json.encode(manifest, enc_hook=str.__str__))
            for name, graph in self.graphs.items():
                archive.writestr(ZipInfo(f"{name}.onnx"), graph)

    @classmethod
    def read(cls, path: Path) -> "StationFile":
        if not path.is_file():
            raise InputError("no_model_file", "There is no model file at {path}.", path=path)
        try:
            with ZipFile(path) as archive:
                text = archive.read(MANIFEST)
                if msgspec.json.decode(text, type=_Versioned).version > VERSION:
                    raise InputError(
                        "later_version",
                        "{name} was written by a later version of Platemark. Upgrade to use it.",
                        name=path.name,
                    )
                manifest = msgspec.json.decode(text, type=_Manifest)
                names = [name for name in archive.namelist() if name.endswith(".onnx")]
                graphs = {name.removesuffix(".onnx"): archive.read(name) for name in names}
        except (BadZipFile, KeyError, zlib.error, msgspec.DecodeError) as error:
            raise InputError(
                "not_a_station_file",
                "{name} is damaged or is not a station file ({cause}). `platemark export-model` writes one.",
                name=path.name,
                cause=error,
            ) from error
        return cls(manifest.setup, manifest.settings, graphs)
