"""Renditions of images, kept on this machine's disk. Any of these files may be deleted at any time."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import count
from pathlib import Path

from django.conf import settings

from annotation.files import storage
from annotation.files.originals import read_original
from annotation.models import Sample
from labeling.imaging import renditions
from labeling.imaging.pixels import Pixels

# Large renditions are wanted while an image's round is open, so only the latest are kept.
RECENT_BYTES = 2**30
RECENT_FILES = 500
# Trimming reads the whole folder, so a process does it at its first new file and then at every so many.
TRIM_EVERY = 16

_kept = count()


@dataclass(frozen=True)
class Rendition:
    sample: Sample
    variant: str
    render: Callable[[Pixels], Iterable[bytes]]
    is_small: bool = False

    @property
    def key(self) -> str:
        """Changes whenever the content would."""
        name = f"{self.sample.sha256} {self.sample.page} {self.variant}"
        return hashlib.sha256(name.encode()).hexdigest()[:32]

    def chunks(self) -> Iterator[bytes]:
        """Decodes before it returns, so that a damaged image is an error and not half a response."""
        folder = f"small/{self.key[:2]}" if self.is_small else "recent"
        path = settings.HOME / "cache" / "renditions" / folder / self.key
        with suppress(FileNotFoundError):
            return iter([path.read_bytes()])
        pixels = read_original(self.sample.file, self.sample.page)
        return self._keeping(self.render(pixels), path)

    def _keeping(self, chunks: Iterable[bytes], path: Path) -> Iterator[bytes]:
        sent = []
        for chunk in chunks:
            sent.append(chunk)
            yield chunk
        # A full disk must not keep anyone from seeing an image.
        with suppress(OSError):
            storage.write_whole(BytesIO(b"".join(sent)), path)
            if not self.is_small and next(_kept) % TRIM_EVERY == 0:
                _trim(path.parent)


def thumbnail(sample: Sample, *, of_zone: bool = False) -> Rendition:
    side, zone = renditions.THUMBNAIL_SIDE, sample.region if of_zone else None
    return Rendition(
        sample, f"jpeg {side} {zone}", lambda pixels: [renditions.jpeg(pixels, side, zone)], is_small=True
    )


def preview(sample: Sample) -> Rendition:
    side = renditions.PREVIEW_SIDE
    return Rendition(sample, f"jpeg {side}", lambda pixels: [renditions.jpeg(pixels, side)])


def exact(sample: Sample) -> Rendition:
    return Rendition(sample, f"exact {renditions.VERSION}", renditions.exact)


def _trim(folder: Path) -> None:
    files = sorted(((path.stat(), path) for path in folder.iterdir()), key=lambda file: -file[0].st_mtime)
    total = 0
    for number, (status, path) in enumerate(files):
        total += status.st_size
        if total > RECENT_BYTES or number >= RECENT_FILES:
            path.unlink(missing_ok=True)
