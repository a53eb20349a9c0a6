"""Exact inference on seven published networks, with evidence, against pyAgrum and pgmpy.

Reading the files is not timed; building each engine, the junction tree included, is.
"""

import json
import logging
import os
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import pyagrum as gum
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader

from course.bayesnet import JunctionTree, read_bif, variable_elimination
from tests.benchmarks.harness import Row, compare

NETWORKS = ["alarm", "insurance", "hailfinder", "hepar2", "win95pts", "andes", "pigs"]


def network_rows(path, query, evidence):
    net, gum_net, pgmpy_net = read_bif(path), gum.loadBN(str(path)), BIFReader(path).get_model()
    hidden = [v for v in net if v not in evidence]

    def with_course():
        return JunctionTree(net).marginals(evidence)

    def with_pyagrum(names):
        engine = gum.LazyPropagation(gum_net)
        engine.setEvidence(evidence)
        if len(names) == 1:
            engine.setTargets(set(names))
        engine.makeInference()
        return [engine.posterior(v) for v in names]

    def with_pgmpy(names):
        engine = VariableElimination(pgmpy_net)
        return [engine.query([v], evidence, show_progress=False) for v in names]

    ours = with_course()
    for v, theirs in zip(hidden, with_pyagrum(hidden)):
        assert abs(ours[v].probabilities - theirs.toarray()).max() < 1e-5
    assert abs(ours[query].probabilities - with_pgmpy([query])[0].values).max() < 1e-5

    yield from compare("all marginals", with_course, {"pyAgrum": lambda: with_pyagrum(hidden)}, 15)
    yield from compare("all marginals", with_course, {"pgmpy": lambda: with_pgmpy(hidden)}, 2)
    peers = {"pgmpy": lambda: with_pgmpy([query]), "pyAgrum": lambda: with_pyagrum([query])}
    yield from compare("one query", lambda: variable_elimination(net, query, evidence), peers, 15)


def rows():
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    folder = Path(os.environ["COURSE_OUTSIDE_DATA"])
    cases = json.loads((folder / "bif_posteriors.json").read_text(encoding="utf-8"))
    groups = defaultdict(list)
    for name in NETWORKS:
        case = cases[f"{name}.bif"]
        for row in network_rows(folder / "bif" / f"{name}.bif", case["query"], case["evidence"]):
            groups[row.case, row.peer_name].append(row)
            yield Row(f"{row.case}, {name}", row.ours, row.peer_name, row.peer, row.peak_bytes)
    for (job, peer), group in groups.items():
        ours, theirs = (geometric_mean(times) for times in zip(*[(r.ours, r.peer) for r in group]))
        yield Row(f"{job}, geometric mean", ours, peer, theirs)
