"""Hidden Markov models beside hmmlearn, in its `log` (default) and `scaling` settings."""

import logging

import numpy as np

from course.hmm import HMM, baum_welch
from tests.benchmarks.harness import compare
from tests.hmm.models import as_hmmlearn, random_model

SETTINGS = ("log", "scaling")
UPDATES = 10


def beside(case, model, ours, theirs, settings=SETTINGS, repeats=5):
    def peer(setting):
        return lambda: theirs(as_hmmlearn(model, implementation=setting, n_iter=UPDATES))

    yield from compare(case, ours, {f"hmmlearn {s}": peer(s) for s in settings}, repeats)


def many_sequences(label, model):
    obs = model.sample(100_000, rng=1)[1]
    sequences, column, lengths = list(obs.reshape(1000, 100)), obs[:, None], [100] * 1000
    yield from beside(
        f"{label}, 1,000 x 100: likelihood",
        model,
        lambda: model.log_likelihood(sequences),
        lambda peer: peer.score(column, lengths),
    )
    yield from beside(
        f"{label}, 1,000 x 100: {UPDATES} Baum-Welch updates",
        model,
        lambda: baum_welch(model, sequences, max_iter=UPDATES, tol=0),
        lambda peer: peer.fit(column, lengths),
        repeats=2,
    )


def one_sequence(label, model, length):
    obs, label = model.sample(length, rng=1)[1], f"{label}, 1 x {length:,}"
    column = obs[:, None]
    yield from beside(
        f"{label}: smoothing", model, lambda: model.smooth(obs), lambda p: p.predict_proba(column)
    )
    yield from beside(
        f"{label}: likelihood", model, lambda: model.log_likelihood(obs), lambda p: p.score(column)
    )
    yield from beside(
        f"{label}: Viterbi", model, lambda: model.viterbi(obs), lambda p: p.decode(column), ["log"]
    )


def ring(model):
    """The same emissions, but each state can only stay or pass to the next."""
    stay = np.eye(model.n_states)
    return HMM(model.initial, 0.9 * stay + 0.1 * np.roll(stay, 1, axis=1), model.emission)


def rows():
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    for n_states in (3, 10):
        model = random_model(np.random.default_rng(0), n_states, n_symbols=8)
        for label, case in [(f"{n_states} states", model), (f"{n_states} in a ring", ring(model))]:
            yield from many_sequences(label, case)
            yield from one_sequence(label, case, 100_000)
        yield from one_sequence(f"{n_states} states", model, 100)
        yield from beside(
            f"{n_states} states: sampling 100,000 steps",
            model,
            lambda model=model: model.sample(100_000, rng=0),
            lambda peer: peer.sample(100_000, random_state=0),
            ["log"],
            repeats=2,
        )
