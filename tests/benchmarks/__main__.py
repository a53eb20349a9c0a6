"""Run the benchmarks: ``python -m tests.benchmarks [NAME ...]``, all of them by default."""

import argparse
from importlib import import_module
from pathlib import Path


def main():
    known = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
    for name in names:
        print(f"\n== {name}: our time, our peak memory, how many times faster than the peer")
        for row in import_module(f"tests.benchmarks.bench_{name}").rows():
            print(row, flush=True)


if __name__ == "__main__":
    main()
