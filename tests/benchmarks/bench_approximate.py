"""Likelihood weighting on seven published networks, with evidence, against pgmpy.

pgmpy samples every variable. So does `weighted_sample`; a query visits only the ancestors of the
query and the evidence, and also works out its error bar. Both are timed.
"""

import json
import logging
import os
from pathlib import Path

from pgmpy.readwrite import BIFReader
from pgmpy.sampling import BayesianModelSampling

from course.bayesnet import likelihood_weighting, read_bif, weighted_sample
from tests.benchmarks.bench_bif import with_means
from tests.benchmarks.bench_exact import NETWORKS
from tests.benchmarks.harness import compare


def weighting(name, n, job):
    folder = Path(os.environ["COURSE_OUTSIDE_DATA"])
    case = json.loads((folder / "bif_posteriors.json").read_text(encoding="utf-8"))[f"{name}.bif"]
    path, query, evidence = folder / "bif" / f"{name}.bif", case["query"], case["evidence"]
    net, model = read_bif(path), BIFReader(path).get_model()

    def with_pgmpy():
        sampler = BayesianModelSampling(model)
        return sampler.likelihood_weighted_sample(
            [*evidence.items()], n, seed=0, show_progress=False
        )

    ours = {
        "one query": lambda: likelihood_weighting(net, query, evidence, n, rng=0),
        "every column": lambda: weighted_sample(net, evidence, n, rng=0),
    }
    answer = ours["one query"]()
    assert all(
        abs(answer[s] - p) < 5 * answer.standard_error[s] for s, p in case["posterior"].items()
    )
    return compare(f"{job}, {n:,} samples, {name}", ours[job], {"pgmpy": with_pgmpy}, 2)


def rows():
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    for job, n in [("one query", 1000), ("one query", 20_000), ("every column", 20_000)]:
        timings = (row for name in NETWORKS for row in weighting(name, n, job))
        yield from with_means(f"{job}, {n:,} samples", timings)
