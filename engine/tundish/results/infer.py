"""What `infer` drafted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tundish.wording import aligned, count


@dataclass(frozen=True)
class InferResult:
    table: str
    rows: int
    text: str
    """The draft as YAML, with its comments."""
    columns: Sequence[str]
    evidence: Mapping[str, str]
    """What speaks for each entry under `rules`, by its name."""
    notes: Sequence[str]
    path: Path | None

    def __str__(self) -> str:
        drafted = f"{count(len(self.columns), 'column')} and {count(len(self.evidence), 'rule')}"
        lines = [f"Drafted {drafted} from {count(self.rows, 'row')} of {self.table}."]
        if self.evidence:
            lines.append(aligned(list(self.evidence.items())))
        lines += self.notes
        if self.path:
            lines.append(f"Wrote {self.path}. Read it, correct it, then run `tundish lint` on it.")
        return "\n".join(lines)
