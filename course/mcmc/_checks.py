"""The samplers' door: starts, and the functions that users write, are checked here."""

from collections.abc import Callable
from math import inf
from typing import Any

import numpy as np

from course._inputs import as_count, as_floats, check_function
from course._types import Array

#: Takes every chain's point at once, and returns an array with a row for each.
Batched = Callable[[Array], Array]

MAX_CHAINS = 10**7
_ONE_EACH = (
    " Sum over the coordinates; or, if they are meant as separate chains, give start the shape "
    "(chain, 1)."
)


def show(value: Any) -> str:
    """A point or a returned value, short enough for a message."""
    if isinstance(value, np.ndarray | np.generic):
        return np.array2string(np.asarray(value), threshold=12, separator=", ")
    return repr(value)[:200]


def as_positive(value: Any, name: str) -> Array:
    """Return a positive number, or one for each coordinate."""
    array = as_floats(value, name)
    if array.ndim > 1 or array.size == 0 or not ((array > 0) & (array < inf)).all():
        raise ValueError(f"{name} must be positive and finite, not {show(value)}.")
    return array


def as_one_positive(value: Any, name: str) -> float:
    array = as_positive(value, name)
    if array.size != 1:
        raise ValueError(f"{name} must be one number, not {show(value)}.")
    return array.item()


def as_points(start: Any, n_chains: int | None) -> Array:
    """Return ``start`` as (chain, dim). Whole numbers stay whole."""
    try:
        points = np.array(start, ndmin=2)
    except ValueError:
        raise ValueError("start must have the same number of coordinates in each chain.") from None
    if points.dtype.kind not in "biuf":
        raise ValueError(
            f"start must hold numbers, not {show(start)}. For states of other kinds, use "
            "metropolis_hastings with proposal=Move(your_function)."
        )
    if points.ndim > 2 or points.size == 0:
        raise ValueError(f"start must be a number, (dim,) or (chain, dim), not {points.shape}.")
    if not (finite := np.isfinite(points).all(axis=1)).all():
        raise ValueError(f"start must be finite, not {show(points[finite.argmin()])}.")
    return repeated(points.astype(float) if points.dtype.kind == "f" else points, n_chains)


def repeated(points: Array, n_chains: int | None) -> Array:
    """Give a single start to each of ``n_chains``."""
    if n_chains is None:
        return points
    n_chains = as_count(n_chains, "n_chains", maximum=MAX_CHAINS)
    if len(points) not in (1, n_chains):
        raise ValueError(f"n_chains is {n_chains}, but start holds {len(points)} chains.")
    return np.repeat(points, n_chains // len(points), axis=0)


def as_numbers(value: Any, shape: tuple[int, ...], name: str, at: Any) -> Array:
    """Return what a user's function gave in ``shape``, which may differ only by axes of one."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} returned {show(value)} at {show(at)}, not numbers.")
    if array.shape == shape:
        return array
    if array.squeeze().shape != tuple(n for n in shape if n != 1):
        wanted = f"shape {shape}" if shape else "one number"
        raise ValueError(f"{name} returned shape {array.shape} at {show(at)}, not {wanted}.")
    return array.reshape(shape)


def batched_log_density(
    log_density: Callable, vectorized: bool, allow_nan: bool = False
) -> Batched:
    """Wrap a user's log density so that it takes all chains and returns (chain,), checked."""
    check_function(log_density, "log_density")
    hint = " Return the log of the density, and -np.inf outside the support."

    def numbers(value: Any, shape: tuple[int, ...], at: Any) -> Array:
        try:
            return as_numbers(value, shape, "log_density", at).astype(float)
        except ValueError as error:
            advice = _ONE_EACH if np.shape(value) == np.shape(at) and np.size(at) > 1 else ""
            raise ValueError(f"{error}{advice}{hint}") from None

    def evaluate(points: Array) -> Array:
        given = points.copy()  # so that a function which changes its argument harms no chain
        if vectorized:
            values = numbers(log_density(given), (len(points),), points)
        else:
            values = np.empty(len(points))
            for i in range(len(points)):
                value = log_density(given[i])
                values[i] = value if isinstance(value, float) else numbers(value, (), points[i])
        worst = values.argmax()  # the first NaN, if there is one
        if not values[worst] < inf and not (allow_nan and inf not in values):
            at = show(points[worst])
            raise ValueError(f"log_density returned {values[worst]} at {at}.{hint}")
        return values

    return evaluate


def batched_gradient(gradient: Callable, vectorized: bool) -> Batched:
    """Wrap a user's gradient so that it takes and returns (chain, dim)."""
    check_function(gradient, "gradient")
    if vectorized:
        return lambda x: as_numbers(gradient(x.copy()), x.shape, "gradient", x)
    return lambda xs: np.array([as_numbers(gradient(x.copy()), x.shape, "gradient", x) for x in xs])


def log_density_at_start(target: Batched, points: Array) -> Array:
    log_p = target(points)
    if log_p[chain := log_p.argmin()] == -inf:
        raise ValueError(
            f"The density is 0 at the start, {show(points[chain])} (chain {chain}): log_density "
            "returned -inf. Start inside the support."
        )
    return log_p


def checked_proposal(proposal: Callable) -> Callable[..., tuple[Array, Array]]:
    """Wrap a user's proposal so that it cannot change the chains, and check what it returns."""

    def propose(points: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        result = proposal(points.copy(), rng)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise ValueError(
                "A proposal must return a pair: the new points, and log q(old | new) - "
                "log q(new | old), which is 0 for a symmetric proposal."
            )
        proposed, log_hastings = result
        if points.dtype != object:
            proposed = as_numbers(proposed, points.shape, "The proposal", points).copy()
        shape = (len(points),) if np.ndim(log_hastings) else ()
        log_hastings = as_numbers(log_hastings, shape, "The proposal's Hastings factor", points)
        if not log_hastings.flat[worst := log_hastings.argmax()] < inf:
            raise ValueError(
                f"The proposal's log Hastings factor is {log_hastings.flat[worst]} for the move "
                f"from {show(points[worst])} to {show(proposed[worst])}."
            )
        return proposed, log_hastings

    return propose


def stays_whole(proposal: Callable, points: Array) -> bool:
    """Whether a proposal keeps to whole numbers even when it is given floats.

    A start of ``[0, 1]`` may be a permutation or a point of the plane. Taking a point for
    integers would let a proposal that assigns to its argument round every move.
    """
    try:
        proposed, _ = proposal(points.astype(float), np.random.default_rng(0))
    except (TypeError, IndexError):  # it uses the state as an index, or its bits
        return True
    return bool((proposed == np.round(proposed)).all())
