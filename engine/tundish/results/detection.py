"""What the detectors found in a table, as `summary.json` and the terminal show it."""

from pydantic import BaseModel, ConfigDict

from tundish.wording import count, listing

_SHOWN = 3


class Event(BaseModel):
    """Many flags that one column explains. Rows are counted from 1."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    column: str
    rows: int
    first_row: int
    last_row: int

    def __str__(self) -> str:
        span = f"from row {self.first_row:,} to row {self.last_row:,}"
        return f"{self.column} is unusual in {count(self.rows, 'row')}, {span}"


class DetectionSummary(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    columns: list[str]
    """Used as measurements."""
    categories: list[str]
    by: list[str]
    left_out: dict[str, str]
    """Each other column, and why."""
    scored: int
    flagged: int
    drifted: int
    """Unusual only in columns that the history shows to drift, and so not flagged."""
    not_scored: int
    why_not_scored: dict[str, int]
    detectors: dict[str, int]
    """The rows that each would flag on its own."""
    agreement: dict[str, int]
    """The rows that exactly these detectors flag: `lof + boxplot`."""
    events: list[Event]
    too_small: dict[str, int]
    """The groups that were not modelled, and their rows in training."""
    unseen: dict[str, int]
    shifted: list[str]
    warnings: list[str]
    """About the whole table: one for each unseen group and each shifted column."""
    refit_due: str | None
    """Why the model no longer fits the process, if it does not."""

    def __str__(self) -> str:
        if not self.scored:
            why = listing(self.why_not_scored, most=_SHOWN) or "none passed the rules"
            return f"Detectors scored no row: {why}."
        votes = ", ".join(f"{name} {rows:,}" for name, rows in self.detectors.items())
        lines = [
            f"Detectors flagged {self.flagged:,} of {count(self.scored, 'row')} ({votes}),"
            f" using {count(len(self.columns), 'measurement')}."
        ]
        lines += [f"{event}." for event in self.events[:_SHOWN]]
        if len(self.events) > _SHOWN:
            others = listing((event.column for event in self.events[_SHOWN:]), most=5)
            lines.append(f"Also often unusual: {others}.")
        if self.drifted:
            lines.append(f"Put down to drift, and not flagged: {count(self.drifted, 'row')}.")
        if self.not_scored:
            whys = (f"{rows:,} ({why})" for why, rows in self.why_not_scored.items())
            lines.append(f"Not scored: {listing(whys, most=_SHOWN)}.")
        if self.categories:
            lines.append(f"Taken as categories: {listing(self.categories)}.")
        if self.left_out:
            whys = (
                f"{name or 'a column with no name'} ({why})" for name, why in self.left_out.items()
            )
            lines.append(f"Left out: {listing(whys)}.")
        if self.refit_due:
            lines.append(f"A refit is due: {self.refit_due}.")
        return "\n  ".join(lines)
