"""Marking on every core. The work is done in other processes, so threads are enough to wait."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]


def run_all(
    job: Callable[[Task], Result],
    tasks: Sequence[Task],
    cancel: Event,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[Result]:
    """Return each task's result. On Ctrl-C or an error, ``cancel`` stops those in progress."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(jobs or cores) as pool:
        try:
            futures = [pool.submit(job, task) for task in tasks]
            if progress and tasks:
                progress(0, len(tasks))
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                if progress:
                    progress(done, len(tasks))
        except BaseException:
            cancel.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]
