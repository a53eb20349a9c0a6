"""Explorers for lesson 08, hidden Markov models."""

from itertools import product

import numpy as np
from matplotlib.collections import LineCollection

from course._types import Array
from course.examples.hidden import weather
from course.explore import Choice, Explorer, Reseed, Slider, Steps, linear, panels
from course.hmm import HMM, Gaussian
from course.plots import ESTIMATE, MUTED, SERIES, TARGET
from course.plots.trellis import WEATHER_COLOURS, Bands, Beliefs, Trellis, path_edges, state_legend

__all__ = ["change_one_day", "every_path", "three_readers", "trellis"]

_STATES = ("sunny", "cloudy", "rainy")
_SIGNS = ("heat", "low pressure", "rainfall")


def _tables() -> tuple[Array, Array, Array]:
    """The weather's π, A and B."""
    model = weather()
    return model.initial, model.transition, np.exp(model.emission.log_prob(np.arange(3)))


def every_path() -> Explorer:
    """Which of the 27 paths explain heat, low pressure, rainfall?"""
    initial, transition, emission = _tables()
    paths = np.array(list(product(range(3), repeat=3)))
    moves = np.c_[initial[paths[:, 0]], transition[paths[:, :-1], paths[:, 1:]]]
    fits = emission[paths, range(3)]
    joint = moves.prod(axis=1) * fits.prod(axis=1)
    order = np.argsort(-joint, kind="stable")
    figure, (left, right) = panels(1, 2, size=(9, 3), width_ratios=[1, 1.2])
    drawing = Trellis(left, _STATES, _SIGNS)
    bars = [[(rank, 0), (rank, p)] for rank, p in enumerate(joint[order], 1)]
    right.add_collection(LineCollection(bars, colors="#dddddd", linewidths=7))
    counted = LineCollection([], linewidths=7)
    right.add_collection(counted)
    right.set(xlim=(0, 28), ylim=(0, 0.013), xticks=[1, 5, 10, 15, 20, 27])
    right.set(xlabel="path, from likeliest to least likely", ylabel="p(path, signs)")

    def draw(rank: int) -> str:
        k, so_far = order[rank - 1], joint[order[:rank]].sum()
        drawing.show(edges=path_edges(paths[k]), marked=enumerate(paths[k]))
        counted.set_segments(bars[:rank])
        counted.set_color([MUTED] * (rank - 1) + [ESTIMATE])
        factors = " × ".join(f"({move:g} × {fit:g})" for move, fit in zip(moves[k], fits[k]))
        return (
            f"{', '.join(_STATES[i] for i in paths[k])}: {factors} = <b>{joint[k]:.6f}</b>.<br>"
            f"Sum so far {so_far:.6f}, which is <b>{so_far / joint.sum():.0%}</b> of the total."
        )

    controls = {"rank": Steps("Path", range(1, 28), interval_ms=500)}
    return Explorer("every path", figure, [*drawing.artists, counted], draw, controls)


def trellis() -> Explorer:
    """How is each number in the trellis made from the column before?"""
    obs = [0, 1, 0, 2]
    model, (initial, transition, emission) = weather(), _tables()
    tables = {"sum": np.exp(model.log_forward(obs)), "max": np.exp(model.log_delta(obs))}
    best = [_STATES.index(name) for name in model.viterbi(obs)[0]]
    n_cells = 3 * len(obs)
    figure, axes = panels(size=(8, 3))
    drawing = Trellis(axes, _STATES, [_SIGNS[k] for k in obs])

    def pointers(cells: int) -> list[tuple[int, int, int]]:
        filled = (divmod(cell, 3) for cell in range(3, cells))
        return [(t - 1, (tables["max"][t - 1] * transition[:, j]).argmax(), j) for t, j in filled]

    def finish(rule: str) -> str:
        table = tables[rule]
        if rule == "sum":
            drawing.show(table, marked=[(3, i) for i in range(3)])
            return f"Add up the last column: p(y) = <b>{table[-1].sum():.4f}</b>."
        kept, path = pointers(n_cells), path_edges(best)
        colours = [MUTED] * len(kept) + [ESTIMATE] * len(path)
        widths = [1.5] * len(kept) + [5] * len(path)
        drawing.show(table, kept + path, enumerate(best), widths, colours)
        names = ", ".join(_STATES[i] for i in best)
        return f"Start at the largest of the last column and follow the lines back: <b>{names}</b>."

    def draw(rule: str, cells: int) -> str:
        if cells > n_cells:
            return finish(rule)
        table, (t, j) = tables[rule], divmod(cells - 1, 3)
        shown = np.where(np.arange(n_cells) < cells, table.ravel(), np.nan)
        name = f"{'α' if rule == 'sum' else 'δ'}<sub>{t}</sub>({_STATES[j]})"
        if t == 0:
            drawing.show(shown, marked=[(t, j)])
            arriving = f"{initial[j]:g}"
        else:
            flows = table[t - 1] * transition[:, j]
            kept = pointers(cells - 1) if rule == "max" else []
            used = [rule == "sum" or i == flows.argmax() for i in range(3)]
            edges = kept + [(t - 1, i, j) for i in range(3)]
            widths = [1.5] * len(kept) + list(1 + 7 * flows / flows.sum())
            colours = [MUTED] * len(kept) + [ESTIMATE if use else "#cfe8f7" for use in used]
            drawing.show(shown, edges, [(t, j)], widths, colours)
            terms = [f"{a:.4f} × {p:g}" for a, p in zip(table[t - 1], transition[:, j])]
            arriving = f"({' + '.join(terms)})" if rule == "sum" else f"max({', '.join(terms)})"
        return f"{name} = {arriving} × {emission[j, obs[t]]:g} = <b>{table[t, j]:.4f}</b>"

    controls = {
        "cells": Steps("Step", range(1, n_cells + 2), 5, interval_ms=900),
        "rule": Choice("Paths that meet", {"add up (forward)": "sum", "compete (Viterbi)": "max"}),
    }
    return Explorer("the trellis", figure, drawing.artists, draw, controls)


def change_one_day() -> Explorer:
    """How far does one observation reach, forwards and backwards in time?"""
    base = weather()
    record = np.array([0, 0, 1, 0, 0, 1, 1, 1, 1, 0, 1, 2, 2, 1, 2])
    days = np.arange(len(record))
    figure, axes = panels(2, 2, size=(9, 3.7), sharex=True, sharey="row", height_ratios=[1.3, 1])
    beliefs = [Beliefs(ax, days) for ax in axes[0]]
    changes = [ax.plot([], [], "o-", color=TARGET, markersize=4)[0] for ax in axes[1]]
    cursors = [ax.plot([], [], "v", color="white", mec=TARGET, ms=9)[0] for ax in axes[0]]
    for ax, title in zip(axes[0], ["filtering: signs up to that day", "smoothing: all the signs"]):
        ax.set_title(title)
    axes[0, 0].set_ylabel("probability")
    axes[1, 0].set(ylabel="belief moved", ylim=(-0.05, 0.8))
    for ax in axes[1]:
        ax.set(xlabel="day", xticks=days[::2])
    state_legend(axes[0, 0], _STATES, WEATHER_COLOURS)

    def draw(day: int, sign: int, persistence: float) -> str:
        transition = persistence * np.eye(3) + (1 - persistence) * base.transition
        model = HMM(base.initial, transition, base.emission)
        edited = np.where(days == day, sign, record)
        reach = []
        for infer, bars, line, cursor in zip(
            [model.filter, model.smooth], beliefs, changes, cursors
        ):
            after = infer(edited)
            moved = abs(after - infer(record)).sum(axis=1) / 2
            bars.show(after, WEATHER_COLOURS)
            line.set_data(days, moved)
            cursor.set_data([day], [0.93])
            reach.append((moved > 0.01).sum())
        letters = [f"<b>[{'HLR'[k]}]</b>" if t == day else "HLR"[k] for t, k in enumerate(edited)]
        return (
            f"Signs: {' '.join(letters)}. Day {day} was {_SIGNS[record[day]]}. Days on which "
            f"belief moves by over 0.01: <b>{reach[0]}</b> filtering, <b>{reach[1]}</b> smoothing."
        )

    controls = {
        "day": Slider("Day to change", days.tolist(), 7),
        "sign": Choice("New sign", {name: k for k, name in enumerate(_SIGNS)}, 2),
        "persistence": Slider("Extra persistence", [*linear(0, 0.9, 0.1), 0.99, 1.0], 0.7),
    }
    moving = [*(bars.artist for bars in beliefs), *changes, *cursors]
    return Explorer("change one day", figure, moving, draw, controls)


def three_readers() -> Explorer:
    """How do the filter, the smoother and Viterbi cope as the noise grows?"""
    shown, scored = 200, 3000
    times, readers = np.arange(shown), ["reading alone", "filter", "smoother", "Viterbi"]
    figure, (top, bottom) = panels(2, 1, size=(9, 3.8), sharex=True)
    (readings,) = top.plot([], [], ".", color=MUTED, markersize=4)
    (signal,) = top.plot([], [], color=TARGET, drawstyle="steps-mid", linewidth=1.2)
    top.set(ylim=(-3, 4), ylabel="reading")
    bands = Bands(bottom, ["truth", *readers], times)
    bottom.set_xlabel("step")
    colours = ["#dddddd", SERIES[0]]
    state_legend(top, ["off (level 0)", "on (level 1)"], colours)

    def draw(noise: float, stay: float, seed: int) -> str:
        transition = [[stay, 1 - stay], [1 - stay, stay]]
        model = HMM([0.5, 0.5], transition, Gaussian([0, 1], [noise, noise]))
        states, obs = model.sample(scored, rng=seed)
        filtered, smoothed = model.filter(obs).argmax(axis=1), model.smooth(obs).argmax(axis=1)
        guesses = [obs > 0.5, filtered, smoothed, model.viterbi(obs)[0]]
        readings.set_data(times, obs[:shown])
        signal.set_data(times, states[:shown])
        bands.show([path[:shown] for path in [states, *guesses]], colours)
        wrong = [f"{name} <b>{np.mean(z != states):.1%}</b>" for name, z in zip(readers, guesses)]
        switches = [f"{name} {np.count_nonzero(np.diff(z))}" for name, z in zip(readers, guesses)]
        return (
            f"Wrong, over {scored:,} steps: {', '.join(wrong)}.<br>"
            f"Switches: truth {np.count_nonzero(np.diff(states))}, {', '.join(switches)}."
        )

    controls = {
        "noise": Slider("Noise", linear(0.1, 2, 0.1), 0.8),
        "stay": Slider("Chance of staying", [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99], 0.95),
        "seed": Reseed(value=1),
    }
    return Explorer("three readers", figure, [readings, signal, bands.artist], draw, controls)
