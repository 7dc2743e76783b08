"""Formats read a table a block at a time, and write rows back as they were."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tundish.contracts.plugin import Plugin
from tundish.errors import TundishError
from tundish.registry import installed

if TYPE_CHECKING:
    from tundish.contracts.destination import Destination

Mask = NDArray[np.bool_]
Positions = NDArray[np.int64]
ColumnType = Literal["number", "integer", "text", "date", "boolean"]


@dataclass(frozen=True)
class Layout:
    """Where the table is in its file. The format works out whatever is None."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: tuple[int, ...] | None = None
    """The line or sheet row of each header row, from 1. Empty if the table has no header."""


@dataclass(frozen=True)
class Request:
    """What one pass over a table needs."""

    columns: Mapping[int, ColumnType | None]
    """Header positions, each with the type that it will be read as, if that is known yet."""
    decimal: str = "."
    block_rows: int | None = None
    """About how many rows to put in a block. None leaves it to the format."""


@dataclass(frozen=True)
class Cells:
    """One column of a block."""

    values: pa.Array
    """Strings as written, or a number, date or boolean type if that loses nothing.

    Null, NaN and an empty string are blank. A column requested as text holds what the user sees.
    """
    numbers: NDArray[np.float64] | None = None
    """Where text and true numbers share a column, as in Excel: the numbers, NaN elsewhere."""


class Flaw(NamedTuple):
    """Something wrong with a row as a whole, such as one cell too many."""

    position: int
    rule: str
    message: str
    """May hold `{line}` and `{last_line}`, which the engine fills with true line numbers."""
    severity: Literal["error", "warning"] = "error"
    """After an error, the row's cells are not trusted and go unchecked."""
    extra_lines: int = 0


@dataclass(kw_only=True)
class Block(ABC):
    """Consecutive rows of a table. Positions count from 0 within the block."""

    rows: int
    cells: Mapping[int, Cells]
    flaws: Sequence[Flaw] = ()
    file: str | None = None
    """Named only when the table spans several files."""
    line_count: int = 0
    """The source lines that this block used up, or 0 if `lines` counts from the file's start."""

    @abstractmethod
    def lines(self, positions: Positions) -> Positions:
        """The line of each row, from 1, after those that the file's earlier blocks used up."""

    @abstractmethod
    def written(self, positions: Positions, columns: Sequence[int]) -> list[pa.Array]:
        """The cells as the user sees them, as strings, for any columns, requested or not."""

    @abstractmethod
    def frame(self) -> pd.DataFrame:
        """Every row and column under its header: strings for text files, else native types."""


Part = Callable[[], Block]
"""Loads one block. It can be pickled, and may run on another thread or machine."""


class Copier(ABC):
    """Writes chosen rows to a new file, each cell as it was."""

    @abstractmethod
    def write(self, block: Block, keep: Mask) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


@dataclass(kw_only=True)
class Source(ABC):
    """An open table. It can be read many times, and always gives the same rows."""

    name: str
    """For messages. It never holds a password."""
    headers: Sequence[str]
    """Stacked headers are joined top to bottom with a newline. They may be empty or repeat."""
    suffix: str = ".csv"
    """The ending of files that hold copies of its rows."""
    layout: Layout = field(default_factory=Layout)
    """What was stated or worked out."""
    paths: Sequence[Path] = ()
    """The files being read, which no output may replace."""
    notes: Sequence[str] = ()
    types: Sequence[pa.DataType] = ()
    """The type of each column, where the table states one that holds for every row."""

    @abstractmethod
    def parts(self, request: Request) -> Iterator[Part]:
        """The blocks in order. Finding them is cheap; the work is done when a part is called."""

    @abstractmethod
    def copier(self, path: Path) -> Copier: ...

    def expected_parts(self, request: Request) -> int | None:
        """An estimate for the progress bar."""
        return None

    def close(self) -> None:  # noqa: B027 - most sources hold nothing open
        """Release files and connections."""


class Format(Plugin):
    """Read and write one kind of table."""

    kind = "format"

    suffixes: ClassVar[tuple[str, ...]] = ()

    def accepts(self, data: Any) -> bool:
        """Whether `data`, a path or an object, is in this format."""
        return isinstance(data, str | Path) and str(data).lower().endswith(self.suffixes)

    @abstractmethod
    def open(self, data: Any, layout: Layout) -> Source: ...

    def write(self, table: pd.DataFrame, path: Path) -> None:
        """Write a new table. Text must never turn into a formula."""
        raise TundishError(f"{path.name}: the format {self.name} can be read but not written.")

    def accepts_destination(self, out: Any) -> bool:
        """Whether `out` names a place, other than a folder, that this format writes a check to."""
        return False

    def destination(self, out: Any) -> "Destination":
        raise NotImplementedError


def flat_names(headers: Sequence[str]) -> list[str]:
    """Each header on one line, with empty and repeated ones told apart."""
    names, seen = [], Counter[str]()
    for position, header in enumerate(headers, start=1):
        name = " ".join(filter(None, map(str.strip, header.splitlines()))) or f"column {position}"
        while seen[name]:
            seen[name] += 1
            name = f"{name} #{seen[name]}"
        seen[name] = 1
        names.append(name)
    return names


def harmless(text: pa.Array) -> pa.Array:
    """Put a quote before any text that a spreadsheet would run as a formula."""
    if not (risky := pc.match_substring_regex(text, r"^\s*[=@+\-]")).true_count:
        return text
    number = pc.match_substring_regex(text, r"^\s*[+\-]([\d\s.,%eE+\-]*|inf)$")
    quoted = pc.binary_join_element_wise("'", text.cast(pa.string()), "")
    return pc.if_else(pc.and_not(risky, number), quoted, text)


def format_of(data: Any) -> Format:
    """The installed format that reads `data`. A file that none claims is taken for CSV."""
    for plugin in installed().of(Format):
        candidate: Format = plugin()
        if candidate.accepts(data):
            return candidate
    if not isinstance(data, str | Path):
        raise TundishError(f"Tundish reads a path or a DataFrame, not a {type(data).__name__}.")
    fallback: Format = installed().create("format", "csv")
    return fallback
