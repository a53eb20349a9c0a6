"""Type names shared by the whole library."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: What the keyword ``rng`` takes: a seed, a generator, or None for fresh randomness.
RandomSource: TypeAlias = int | np.random.Generator | None
#: Called as ``progress(done, total)`` during a long run; see `course.progress.ProgressBar`.
Progress: TypeAlias = Callable[[int, int], None]
