"""A ready bar for the ``progress`` argument of long runs."""

from tqdm.auto import tqdm


class ProgressBar:
    """Pass ``progress=ProgressBar("sampling")`` to see a bar in a notebook or a terminal."""

    def __init__(self, label: str = "") -> None:
        self._label = label
        self._bar: tqdm | None = None

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None:
            self._bar = tqdm(total=total, desc=self._label)
        self._bar.update(done - self._bar.n)
        if done >= total:
            self._bar.close()
            self._bar = None
