from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """A function like `Run.progress`, for work that a command does itself. It draws only on a terminal."""
    with tqdm(disable=None, leave=False) as bar:

        def show(done: int, total: int, message: str = "") -> None:
            bar.total, bar.desc = total, message
            bar.update(done - bar.n)

        yield show
