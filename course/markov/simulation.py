"""Paths of a chain: each step is an inverse-CDF draw from the current state's row."""

from bisect import bisect_right

import numpy as np

from course._types import Array, Progress
from course.sampling.direct import cumulative, invert_cdf

BATCH = 2**17  #: uniforms drawn at a time
BLOCK = 16  #: steps in a block of `follow`


def walk(cdfs: list[memoryview], state: int, uniforms: list[float]) -> list[int]:
    """Return the states that follow ``state``, one for each uniform. This is the whole method."""
    return [state := bisect_right(cdfs[state], u) for u in uniforms]


def tabulate(cdfs: Array) -> tuple[Array, Array]:
    """Cut [0, 1) wherever any row's CDF steps: all uniforms in one piece act alike.

    Return the pieces' right ends, and ``moves[piece, state]``, the state that comes next.
    """
    ends = np.unique(cdfs)
    starts = np.append(0.0, ends[:-1])
    return ends, np.stack([invert_cdf(cdf, starts) for cdf in cdfs], axis=1)


def follow(moves: Array, pieces: Array, start: Array) -> Array:
    """Return ``path[t] = moves[pieces[t], path[t - 1]]`` for many chains, as (time, chain).

    A few long chains are cut into blocks. Walking each block from every state shows where it
    leads; that is a table of moves for a shorter chain, whose path gives each block's true start.
    All the blocks can then be walked side by side.
    """
    (n_steps, n_chains), n_states = pieces.shape, moves.shape[1]
    if n_steps < 4 * BLOCK or n_chains * n_states > 600:
        path, state = pieces * n_states, start
        for row in path:
            row += state
            row[:] = state = moves.take(row)
        return path
    padded = np.concatenate([pieces, pieces[: -n_steps % BLOCK]])
    blocks = padded.reshape(-1, BLOCK, n_chains).swapaxes(0, 1).reshape(BLOCK, -1).copy()
    leads_to = np.arange(n_states)[:, None]
    for row in blocks * n_states:
        leads_to = moves.take(row + leads_to)
    ends = follow(leads_to.T.copy(), np.arange(blocks.shape[1]).reshape(-1, n_chains), start)
    path = follow(moves, blocks, np.append(start, ends[:-1]))
    return path.reshape(BLOCK, -1, n_chains).swapaxes(0, 1).reshape(-1, n_chains)[:n_steps]


def simulate(
    transition: Array,
    start: Array,
    n_steps: int,
    rng: np.random.Generator,
    progress: Progress | None = None,
) -> Array:
    """Return (chain, n_steps + 1) states. `walk` and `follow` give the same path from one seed."""
    cdfs, n_states, n_chains = cumulative(transition), len(transition), len(start)
    rows = [memoryview(cdf) for cdf in np.ascontiguousarray(cdfs)]
    # A table has up to n_states³ entries, and walking a block from every state must pay too.
    table_pays = n_steps * n_chains > 1000 + n_states**3 / 4 and n_states <= min(32 * n_chains, 128)
    table = tabulate(cdfs) if table_pays else None
    path = np.empty((n_steps + 1, n_chains), dtype=np.intp)
    path[0] = start
    batch = max(1, BATCH // n_chains)
    for t in range(0, n_steps, batch):
        ahead = path[t + 1 : t + 1 + batch]
        uniforms = rng.random(ahead.shape)
        if table:
            ahead[:] = follow(table[1], invert_cdf(table[0], uniforms), path[t])
        else:
            ahead.T[:] = [
                walk(rows, *chain) for chain in zip(path[t].tolist(), uniforms.T.tolist())
            ]
        if progress:
            progress(t + len(ahead), n_steps)
    return path.T
