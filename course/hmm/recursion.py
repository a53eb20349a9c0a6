"""The one recursion behind forward, backward and Viterbi, and a way to run it in blocks."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from math import isqrt

import numpy as np

from course._types import Array
from course.hmm.arithmetic import Arithmetic

#: Blocks multiply the work by N to save Python steps. That pays while N^3 x sequences is small.
_MOST_WORK_FOR_BLOCKS = 8_000
_SHORTEST_FOR_BLOCKS = 32


def recurse(
    message: Array, weights: Iterable[Array], transitions: Iterable[Array], arithmetic: Arithmetic
) -> Iterator[tuple[Array, Array]]:
    """Weigh, rescale, move; yield each step's outgoing message m and scale c.

        c_t = sum_i m_t(i) w_t(i)        m_{t+1}(j) = sum_i [m_t(i) w_t(i) / c_t] A(i, j)

    With w_t(i) = p(y_t | z_t = i) this is the forward algorithm: m_t predicts z_t from the
    observations before it, and the c_t multiply to the likelihood. With time and A reversed it
    is the backward algorithm. With max in place of sum it is Viterbi's.

    A message is (state, column, ...). Each column is a sequence of its own.

    >>> from course.hmm.arithmetic import Scaled
    >>> start, umbrella = np.array([[0.5], [0.5]]), np.array([[0.9], [0.2]])
    >>> A = np.array([[0.7, 0.3], [0.3, 0.7]])
    >>> [scale.round(3) for _, scale in recurse(start, [umbrella] * 2, [A] * 2, Scaled())]
    [array([0.55]), array([0.639])]
    """
    for weight, transition in zip(weights, transitions):
        message = arithmetic.times(message, weight)
        scale = arithmetic.total(message)
        message = arithmetic.move(arithmetic.divide(message, scale), transition)
        yield message, scale


def sweep(weights: Array, transition: Array, arithmetic: Arithmetic, out: Array | None) -> Array:
    """Run `recurse` over (state, time, sequence) weights, starting from a message of ones.

    Returns each step's scale, and puts the message that arrives at each step in ``out``. A loop
    over a long sequence is slow in Python, so it is cut into blocks that run side by side.
    """
    n_states, length, n_sequences = weights.shape
    start = arithmetic.encode(np.ones((n_states, n_sequences)))
    if length < _SHORTEST_FOR_BLOCKS or n_states**3 * n_sequences > _MOST_WORK_FOR_BLOCKS:
        return _record(start, weights, repeat(transition), arithmetic, out)

    size = isqrt(length // 2)
    times = np.arange(size)[:, None] + np.arange(0, length, size)  # (step in block, block)
    blocks = weights.take(times, axis=1, mode="clip").reshape(n_states, size, -1)
    entries = _entry_messages(start, blocks, transition, arithmetic)
    messages = None if out is None else blocks  # each weight is replaced once it has been used
    scales = _record(entries, blocks, repeat(transition), arithmetic, messages)

    def rejoin(cut: Array) -> Array:
        in_order = cut.reshape(len(cut), size, -1, n_sequences).swapaxes(1, 2)
        return in_order.reshape(len(cut), -1, n_sequences)[:, :length]

    if out is not None:
        out[:] = rejoin(blocks)
    return rejoin(scales[None])[0]


def _record(
    start: Array,
    weights: Array,
    transitions: Iterable[Array],
    arithmetic: Arithmetic,
    out: Array | None,
) -> Array:
    """Collect what `recurse` yields: the arriving messages in ``out``, and the scales."""
    arriving, scales = start, np.empty(weights.shape[1:])
    steps = recurse(start, weights.swapaxes(0, 1), transitions, arithmetic)
    for t, (leaving, scale) in enumerate(steps):
        if out is not None:
            out[:, t] = arriving
        arriving, scales[t] = leaving, scale
    return scales


def _entry_messages(
    start: Array, blocks: Array, transition: Array, arithmetic: Arithmetic
) -> Array:
    """The exact message that arrives at the start of each block.

    Enter each block in each state i, and see how likely the block is and what message leaves.
    A whole block then acts as one step of an HMM, with those likelihoods as its weights and those
    messages as the rows of its transition matrix, and the same recursion joins the blocks up.
    """
    (n_states, _, n_columns), n_sequences = blocks.shape, start.shape[1]
    each_state = arithmetic.encode(np.eye(n_states))[..., None]
    weights = blocks.swapaxes(0, 1)[:, :, None]
    log_weights = np.zeros((n_states, n_columns))
    for message, scale in recurse(each_state, weights, repeat(transition), arithmetic):
        log_weights += arithmetic.to_logs(scale)
        leaving = message

    block_weights, _ = arithmetic.from_logs(log_weights.reshape(n_states, -1, n_sequences))
    block_transitions = leaving.reshape(n_states, n_states, -1, n_sequences).transpose(2, 1, 0, 3)
    entries = np.empty(block_weights.shape)
    _record(start, block_weights, block_transitions, arithmetic, entries)
    return entries.reshape(n_states, n_columns)


def trace_back(scores: Array, log_transition: Array) -> Array:
    """End in the best state, then step back from j to the i with most score(i) + log A(i, j).

    ``scores`` is (state, time). With log delta for the scores, this is the Viterbi path.
    """
    n_states, length = scores.shape
    best_before = np.empty((length, n_states), dtype=np.intp)
    by_time = np.ascontiguousarray(scores.T)
    for j in range(n_states):
        best_before[:, j] = (by_time + log_transition[:, j]).argmax(axis=1)
    pointers = best_before.ravel().data  # a memoryview is quicker to index than an array
    state = int(by_time[-1].argmax())
    path = [state]
    for row in range((length - 2) * n_states, -1, -n_states):
        state = pointers[row + state]
        path.append(state)
    return np.array(path[::-1])
