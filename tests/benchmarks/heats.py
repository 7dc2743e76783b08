"""The simulated table and the ruleset that rule speed is measured on."""

from tests.benchmarks.harness import SHARED, shared_tool

RULES = SHARED / "tools/heats.yaml"


def heats_file(scratch, rows, bad=0.01):
    """Long tables are written in pieces, with the shots numbered on."""
    tool, path, piece = shared_tool("make_heats"), scratch / f"heats-{rows}.csv", scratch / "piece"
    faulty = 0
    with path.open("wb") as file:
        for start in range(0, rows, 5_000_000):
            table, faults = tool.heats(min(5_000_000, rows - start), bad, seed=start)
            table["shot"] += start
            tool.write(table, piece)
            text = piece.read_bytes()
            file.write(text[text.index(b"\n") + 1 :] if start else text)
            faulty += faults
    piece.unlink()
    return path, faulty
