"""How long stages report their progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Progress:
    """Shows nothing. The command line passes a subclass that draws bars."""

    @contextmanager
    def track(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        """Yield a function that takes the number of steps just finished. An empty label hides the stage."""
        yield lambda steps: None
