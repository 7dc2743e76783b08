"""Measure every published figure: python -m tests.benchmarks [AREA[:FUNCTION] ...]

An area is a module here. Each of its `measure_*` functions takes a scratch folder and yields
figures.
"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path


def areas():
    modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [path.stem for path in modules if "\ndef measure_" in path.read_text(encoding="utf-8")]


def main(choices):
    for choice in choices or areas():
        area, _, only = choice.partition(":")
        print(f"\n## {area}\n\n| What | Tundish | Peer | Target |\n|---|---|---|---|")
        for name, measure in list(vars(import_module(f"tests.benchmarks.{area}")).items()):
            if name.startswith(f"measure_{only}"):
                with tempfile.TemporaryDirectory() as scratch:
                    for line in measure(Path(scratch)):
                        cells = (line.what, line.ours, line.peer, line.target)
                        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
