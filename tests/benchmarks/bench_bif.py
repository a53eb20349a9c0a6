"""Reading published BIF files, against pgmpy and pyAgrum; pgmpy must also read what we write."""

import os
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pyagrum as gum
from pgmpy.readwrite import BIFReader

from course.bayesnet import read_bif, write_bif
from tests.benchmarks.bench_exact import NETWORKS
from tests.benchmarks.harness import Row, compare


def with_means(job, rows):
    """Yield the rows, and then their geometric mean for each peer."""
    kept = []
    for row in rows:
        kept.append(row)
        yield row
    for peer in dict.fromkeys(row.peer_name for row in kept):
        times = [(row.ours, row.peer) for row in kept if row.peer_name == peer]
        ours, theirs = map(geometric_mean, zip(*times))
        yield Row(f"{job}, geometric mean", ours, peer, theirs)


def check_that_pgmpy_reads(net):
    with tempfile.TemporaryDirectory() as folder:
        write_bif(net, path := Path(folder) / "written.bif")
        model = BIFReader(path).get_model()
    for scope, table in net.tables:
        cpd = model.get_cpds(scope[-1])
        assert all(tuple(cpd.state_names[v]) == net.states[v] for v in scope)
        assert np.allclose(cpd.values.transpose([cpd.variables.index(v) for v in scope]), table)


def reading(name):
    path = Path(os.environ["COURSE_OUTSIDE_DATA"]) / "bif" / f"{name}.bif"
    check_that_pgmpy_reads(read_bif(path))
    peers = {"pgmpy": lambda: BIFReader(path).get_model(), "pyAgrum": lambda: gum.loadBN(str(path))}
    return compare(f"read {name}", lambda: read_bif(path), peers, 3)


def rows():
    yield from reading("asia")
    yield from with_means("read", (row for name in NETWORKS for row in reading(name)))
