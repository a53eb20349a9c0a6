"""What a learner waits for: each import, and each worked lesson from a cold kernel."""

import subprocess
import sys

import nbformat
from nbclient import NotebookClient

from course._shipped import SOLUTIONS
from tests.benchmarks.harness import Row, compare, seconds

PEERS = {
    "montecarlo": "numpy",
    "sampling": "scipy.stats",
    "markov": "quantecon",
    "mcmc": "emcee",
    "hmm": "hmmlearn.hmm",
    "bayesnet": "pyagrum",
}


def importing(module):
    return lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True)


def rows():
    for module, peer in PEERS.items():
        ours, peers = importing(f"course.{module}"), {peer: importing(peer)}
        (row,) = compare(f"import course.{module}, in a new Python", ours, peers, repeats=3)
        yield Row(row.case, row.ours, row.peer_name, row.peer)  # the memory was another process's
    for path in sorted(SOLUTIONS.glob("*.ipynb")):
        yield Row(f"run {path.stem}", seconds(NotebookClient(nbformat.read(path, 4)).execute))
