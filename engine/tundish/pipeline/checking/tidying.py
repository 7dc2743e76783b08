"""The passed rows, ready to learn from."""

from collections.abc import Callable

import pandas as pd

from tundish.contracts.format import flat_names
from tundish.contracts.outcome import CheckedBlock
from tundish.pipeline.checking.run import Run
from tundish.pipeline.loading import load
from tundish.ruleset.frames import frame_of
from tundish.table.dates import DAY_AND_MONTH


def tidy_rows(run: Run, checked: CheckedBlock) -> pd.DataFrame:
    """Indexed by position in the table."""
    run.checker.insist_on_values(checked, every_date=True)
    frame = frame_of(checked.scope, run.reader.names, integers=True)
    frame.index += checked.start
    return frame[~checked.rejected]


def with_undeclared(
    run: Run, tidy: pd.DataFrame, table: Callable[[], pd.DataFrame]
) -> pd.DataFrame:
    """Add the columns that the check had no need to read."""
    headers, bindings = flat_names(run.source.headers), run.reader.bindings
    if not run.reader.unmatched or any(binding.guessed for binding in bindings.values()):
        return tidy
    rest = table().set_axis(headers, axis="columns")[list(run.reader.unmatched)]
    loaded = load(rest, conventions=run.reader.conventions.model_dump())
    typed, is_torn = loaded.frame, bool(loaded.reader.doubts)
    for name in typed:
        # No finding would tell of a cell that the guessed type loses, so it stays as written.
        if loaded.unreadable(name).any() or (is_torn and _has_torn_dates(rest[name])):
            typed[name] = rest[name].to_numpy()
    typed = typed.rename(columns=lambda name: f"{name} (as stated)" if name in tidy else name)
    places = {header: at for at, header in enumerate(headers)}
    places |= {name: binding.position for name, binding in bindings.items()}
    joined = tidy.join(typed)
    return joined[sorted(joined, key=lambda name: places.get(name, len(headers)))]


def _has_torn_dates(cells: pd.Series) -> bool:
    return bool(cells.astype("str").str.match(DAY_AND_MONTH).any())
