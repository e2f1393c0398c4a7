"""Progress bars. They draw only on a terminal, and leave no trace."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from tqdm import tqdm

bar = partial(tqdm, disable=None, leave=False)


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """A function like `Run.progress`, for work that a command does itself."""
    with bar() as drawn:

        def show(done: int, total: int, message: str = "") -> None:
            drawn.total, drawn.desc = total, message
            drawn.update(done - drawn.n)

        yield show
