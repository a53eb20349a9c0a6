"""Tuning during burn-in: a step size from the acceptance rate, a shape from the draws."""

from math import exp, sqrt
from typing import Any

import numpy as np

from course._types import Array
from course.mcmc.run import Step, as_burn_in

MAX_DIM = 2000  #: a covariance is a dim × dim matrix
MAX_BURN_IN = 100_000  #: where a burn-in that decides its own length gives up


class Tuner:
    """Learns a sampler's ``step_size``, and the target's covariance as ``root @ root.T``.

    After each step the step size grows if more than ``goal`` of the chains accepted, and
    shrinks if fewer did. After each *window* of steps the covariance is estimated afresh from
    all chains' draws in that window alone, so the journey from a far start is forgotten. Windows
    stay short while they keep bringing surprises, and double once they agree. A last stretch
    tunes the step size alone.

    With ``burn_in=None`` tuning ends when a long window agrees with the one before.
    ``tau`` is roughly how many steps the tuned sampler needs for one independent draw.
    """

    def __init__(
        self, shape: tuple[int, ...], burn_in: int | None, step_size: float, goal: float, tau: int
    ) -> None:
        n_chains, dim = shape
        if dim > MAX_DIM:
            raise ValueError(f"Tuning is limited to {MAX_DIM:,} coordinates, not {dim:,}.")
        self.step_size, self.root = step_size, np.eye(dim)
        self._first_step_size, self._goal, self._tau = step_size, goal, tau
        self._window = min(max(25, 2 * tau, 3 * dim * tau // n_chains), 3000)
        self._long_window = max(4 * self._window, 150 * tau // n_chains)
        self._may_stop_early = burn_in is None
        self.burn_in = as_burn_in(burn_in, min(50 * self._long_window, MAX_BURN_IN))
        self._last_stretch = min(max(50, 500 // n_chains), self.burn_in // 4)
        self._window = min(self._window, max(10, self.burn_in // 10))
        self._t, self._levels = 0, np.full(n_chains, -np.inf)
        self._open_window()

    def settings(self) -> dict[str, Any]:
        return {"step_size": self.step_size, "covariance": self.root @ self.root.T}

    def update(self, step: Step) -> None:
        self._t += 1
        self._nudge_step_size(np.count_nonzero(step["accepted"]) / len(step["accepted"]))
        if self._t % (1 + self._tau // 8) == 0 and self._t <= self._window_end:
            self._seen.append(step)  # neighbouring draws say little that is new
        if self._t == self._window_end:
            agreed = len(self._seen) > 1 and self._learn_shape()
            if agreed and self._may_stop_early and self._window >= self._long_window:
                self.burn_in = self._t + self._last_stretch
            self._window = int(self._window * (2 if agreed else 1.1))
            self._open_window()

    def _open_window(self) -> None:
        end = self.burn_in - self._last_stretch
        room_for_two = self._t + 2 * self._window <= end
        self._window_end = self._t + self._window if room_for_two else end
        self._seen: list[Step] = []
        self._turns, self._error = 0, 0.0

    def _nudge_step_size(self, acceptance: float) -> None:
        """Nudges shrink only when they change direction, so a scale far out is mended fast."""
        error = acceptance - self._goal
        self._turns += error * self._error < 0
        self._error = error
        self.step_size *= exp(2 * error / (1 + self._turns) ** 0.8)
        self.step_size = min(max(self.step_size, 1e-100), 1e30)

    def _learn_shape(self) -> bool:
        """Re-estimate the covariance; return whether this window agreed with the last."""
        draws = np.concatenate([step["draws"] for step in self._seen])
        if abs(draws).max() > 1e100:
            raise ValueError(
                "The chains ran off to infinity. Does log_density return the log of the density, "
                "and has the density a finite integral (in tempering, at every temperature)?"
            )
        # In these coordinates the old estimate is the identity matrix.
        z: Array = np.linalg.solve(self.root, (draws - draws[0]).T)
        covariance = np.atleast_2d(np.cov(z))
        variances = np.diag(covariance)
        if variances.min() < 1e-200:  # nothing moved
            return False
        n_independent = len(draws) * (1 + self._tau // 8) / self._tau
        doubt = len(z) / (len(z) + n_independent)  # few draws show correlations that are not there
        covariance = (1 - doubt) * covariance + doubt * np.diag(variances)
        self.root = self.root @ np.linalg.cholesky(covariance)
        self.step_size = self._first_step_size

        changes = np.linalg.eigvalsh(covariance)
        return bool(self._has_stopped_climbing(len(z)) and 1 / 4 < changes[0] <= changes[-1] < 4)

    def _has_stopped_climbing(self, dim: int) -> bool:
        """Whether the log density is level: for the typical chain, and for any straggler."""
        levels = np.mean([step["log_density"] for step in self._seen], axis=0)
        rises, self._levels = levels - self._levels, levels
        return np.median(rises) < 1 + sqrt(dim) and rises.max() < 10 + 2 * dim


class AdaptiveWalk(Tuner):
    """A random walk that burn-in tunes to accept 0.44 of its moves in one dimension, else 0.234.

    On a Gaussian in two dimensions 0.35 would give a tenth more effective draws, but the longer
    steps give half as many again on curved targets.
    """

    def __init__(self, shape: tuple[int, ...], burn_in: int | None) -> None:
        dim = shape[1]
        super().__init__(
            shape, burn_in, 2.38 / sqrt(dim), goal=0.44 if dim == 1 else 0.234, tau=3 * dim + 1
        )

    def update(self, step: Step) -> None:
        """Tune, and give up if shrinking the step has still moved no chain."""
        if self._t == 0:
            self._first_points = step["draws"].copy()
        super().update(step)
        time_to_judge = 200 <= self._t == min(self.burn_in, 10_000)
        if time_to_judge and np.array_equal(step["draws"], self._first_points):
            raise ValueError(
                f"No chain moved in {self._t:,} steps of the random walk, however small. A target "
                "on whole numbers, or on a surface such as Σx = 1, needs a proposal that stays "
                "there. Otherwise, start away from the edge of the support."
            )

    def __call__(self, points: Array, rng: np.random.Generator) -> tuple[Array, float]:
        return points + rng.normal(0, self.step_size, points.shape).dot(self.root.T), 0.0
