"""Renditions of images, made once however many people ask at the same time, and kept in the cache."""

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from pathlib import Path
from threading import Condition, Lock, Thread
from typing import BinaryIO

from annotation.errors import Unavailable
from annotation.files import cache, large_images, storage
from annotation.files.originals import original_path, read_original
from annotation.models import Sample
from labeling.disk import whole_file
from labeling.imaging import renditions
from labeling.imaging.budget import PixelBudget

# Trimming reads a whole folder, so a process does it at its first new file and then at every so many.
TRIM_EVERY = 16
WAIT_FOR_MEMORY_SECONDS = 20
# As many as one browser asks for at once. Each holds a web thread, and some must stay free for annotators.
MOST_SLOW = 6
CHUNK_BYTES = 2**22

# A few ordinary frames at a time, and apart from them one large image.
_room_here = PixelBudget(large_images.LARGE_PIXELS * 3 // 2).room_for
_room_in_child = PixelBudget(1).room_for
_kept = count()
_under_way: dict[Path, "_Rendering"] = {}
_starting = Lock()


@dataclass(frozen=True)
class Rendition:
    sample: Sample
    variant: str
    render: renditions.Render
    is_small: bool = False

    @property
    def key(self) -> str:
        """Changes whenever the content would."""
        name = f"{self.sample.sha256} {self.sample.page} {self.variant}"
        return hashlib.sha256(name.encode()).hexdigest()[:32]

    @property
    def is_slow(self) -> bool:
        return self.sample.area > large_images.LARGE_PIXELS

    def chunks(self) -> Iterator[bytes]:
        """Decodes before it returns, so that a damaged image is an error and not half a response."""
        path = cache.rendition_path(self.sample.sha256, self.key, self.is_small)
        while True:
            with suppress(FileNotFoundError):
                return _chunks_of(path.open("rb"))
            with _starting:
                if (rendering := _under_way.get(path)) is None:
                    if (
                        self.is_slow
                        and sum(one.rendition.is_slow for one in _under_way.values()) >= MOST_SLOW
                    ):
                        raise _too_busy()
                    rendering = _Rendering(self, path)
                    rendering.start()
                    _under_way[path] = rendering
            chunks = rendering.follow()
            # There are none if another process has written the file.
            if first := next(chunks, None):
                return chain([first], chunks)


class _Rendering(Thread):
    """Requests send its chunks as they come. It is a thread, so that no slow client can hold it up."""

    def __init__(self, rendition: Rendition, path: Path) -> None:
        super().__init__(daemon=True)
        self.rendition, self.path = rendition, path
        self.chunks: list[bytes] = []
        self.error: Exception | None = None
        self.is_over = False
        self.changed = Condition()

    def run(self) -> None:
        try:
            self._render()
        except TimeoutError:
            self.error = _too_busy()
        except Exception as error:  # the requests raise it
            self.error = error
        with _starting, self.changed:
            del _under_way[self.path]
            self.is_over = True
            self.changed.notify_all()
        with suppress(OSError):
            cache.prune_daily()

    def follow(self) -> Iterator[bytes]:
        for number in count():
            with self.changed:
                while number == len(self.chunks) and not self.is_over:
                    self.changed.wait()
            if number == len(self.chunks):
                break
            yield self.chunks[number]
        if self.error:
            raise self.error

    def _render(self) -> None:
        sample = self.rendition.sample
        source, area = original_path(sample.file), sample.area
        is_large = self.rendition.is_slow
        room = _room_in_child if is_large else _room_here
        # Ordinary renditions share 256 locks. A machine decodes one large image at a time.
        lock = "large" if is_large else self.rendition.key[:2]
        with room(area, timeout=WAIT_FOR_MEMORY_SECONDS), _turn_among_processes(lock):
            if self.path.exists():
                return
            if is_large:
                cache.trim_recent()
                arguments = source, sample.page, self.rendition.render, self.path, storage.PRIVATE
                large_images.in_child(renditions.write, *arguments)
            else:
                self._render_here()

    def _render_here(self) -> None:
        sample = self.rendition.sample
        for chunk in self.rendition.render(read_original(sample.file, sample.page)):
            self._add(chunk)
        # A full disk must not keep anyone from seeing an image.
        with suppress(OSError):
            with whole_file(self.path, storage.PRIVATE) as file:
                file.writelines(self.chunks)
            if not self.rendition.is_small and next(_kept) % TRIM_EVERY == 0:
                cache.trim_recent()

    def _add(self, chunk: bytes) -> None:
        with self.changed:
            self.chunks.append(chunk)
            self.changed.notify_all()


def _too_busy() -> Unavailable:
    return Unavailable("busy_decoding", "The server is busy with other large images. Try again.")


def _chunks_of(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


@contextmanager
def _turn_among_processes(lock: str) -> Iterator[None]:
    """On a full disk there may be no locks, and then each process renders for itself."""
    with ExitStack() as held:
        with suppress(OSError):
            (cache.folder() / "locks").mkdir(parents=True, exist_ok=True)
            fcntl.flock(held.enter_context((cache.folder() / "locks" / lock).open("w")), fcntl.LOCK_EX)
        yield


def thumbnail(sample: Sample, *, of_zone: bool = False) -> Rendition:
    side, zone = renditions.THUMBNAIL_SIDE, sample.region if of_zone else None
    return Rendition(
        sample, f"jpeg {side} {zone}", partial(renditions.jpeg_chunks, side=side, zone=zone), is_small=True
    )


def preview(sample: Sample) -> Rendition:
    side = renditions.PREVIEW_SIDE
    return Rendition(sample, f"jpeg {side}", partial(renditions.jpeg_chunks, side=side))


def exact(sample: Sample) -> Rendition:
    return Rendition(sample, f"exact {renditions.VERSION}", renditions.exact)
