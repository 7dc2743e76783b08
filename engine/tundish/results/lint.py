"""What `lint` found."""

from collections.abc import Sequence
from dataclasses import dataclass

from tundish.ruleset.document import Mistake
from tundish.wording import count, listing


@dataclass(frozen=True)
class LintResult:
    ruleset: str
    problems: Sequence[Mistake]
    rules: int = 0
    examples: int = 0
    without_passing_example: Sequence[str] = ()
    """Of the file's own rules, type checks aside."""
    without_failing_example: Sequence[str] = ()
    explanation: str = ""
    """The ruleset in plain words. Empty if it does not load."""

    @property
    def ok(self) -> bool:
        return not self.problems

    def __str__(self) -> str:
        if self.problems:
            verdict = f"{self.ruleset} has {count(len(self.problems), 'problem')}."
            return "\n".join([verdict, *map(str, self.problems)])
        tried = f"{count(self.rules, 'rule')}, {count(self.examples, 'example')}"
        lacking = {"passes": self.without_passing_example, "fails": self.without_failing_example}
        notes = (
            f"Note: no example {does} {listing(names, 'or', most=5)}."
            for does, names in lacking.items()
            if names
        )
        return "\n".join([f"{self.ruleset} is clean: {tried}.", *notes])
