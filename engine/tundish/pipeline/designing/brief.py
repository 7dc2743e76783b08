"""Sorts a table's columns by the part that they play in a design."""

from collections.abc import Sequence
from dataclasses import dataclass

from tundish.contracts.format import Mask
from tundish.errors import TundishError
from tundish.pipeline.designing.condition import Condition
from tundish.pipeline.designing.settings import grade_columns, result_columns
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.sheet import stated_unit
from tundish.pipeline.learning.target import Kind, Target, find_targets
from tundish.ruleset.expression import quote
from tundish.table.units import SAME
from tundish.wording import did_you_mean, listing


@dataclass(frozen=True)
class Brief:
    want: Condition
    limits: list[Condition]
    targets: list[Target]
    measured: Mask
    """The usable rows in which a target was measured."""
    process: list[str]
    """The settings that vary."""
    held: list[str]
    """The settings that a candidate takes over from the known row that it started from."""
    grades: list[str]
    results: list[str]

    def notes(self, data: Dataset) -> list[str]:
        sentences = {
            "Varied {}.": ["the composition"] * bool(data.composition.parts) + self.process,
            "Copied {} from known rows. To vary one, name it with --process.": self.held,
            "Left out {}, as results or labels. If one is a setting, name it with --process.": [
                *self.results,
                *self.grades,
            ],
        }
        [member] = data.members
        return [
            text.format(listing(member.header(n) if n in member.own else n for n in names))
            for text, names in sentences.items()
            if names
        ]


def draw_up(
    data: Dataset,
    want: str,
    limits: Sequence[str],
    process: Sequence[str],
    kind: Kind | None,
    seed: int,
) -> Brief:
    wanted, *limiting = (Condition(text, data) for text in (want, *limits))
    parts = data.composition.parts
    varied = [name for name in dict.fromkeys(map(data.column, process)) if name not in parts]
    labels = [label for label, name in wanted.columns.items() if name not in (*parts, *varied)]
    if not labels:
        raise TundishError(f"{wanted.expression.quoted} names no property to design for.")
    targets = find_targets(data, labels, kind)
    _refuse_exact_numbers(wanted, targets)
    _refuse_unknown_classes(wanted, targets)
    for condition in (wanted, *limiting):
        _refuse_other_units(condition, data)

    taken = [*parts, *varied, *(target.name for target in targets)]
    limited = {name: None for limit in limiting for name in limit.columns.values()}
    measured = data.frame[[target.name for target in targets]].notna().any(axis=1) & data.learnable
    given = data.frame[measured].notna().any()
    if empty := [name for name in (*varied, *limited) if not given[name]]:
        raise TundishError(f'{data.name}: "{empty[0]}" is blank wherever a target is measured.')
    others = [n for n in dict.fromkeys([*data.inputs, *limited]) if n not in taken and given[n]]
    grades = [name for name in grade_columns(data, others) if name not in limited]
    others = [name for name in others if name not in grades]
    results = result_columns(data, others, targets, seed)
    if mistaken := [name for name in results if name in limited]:
        raise TundishError(
            f'A limit names "{mistaken[0]}", which looks like a measured result.'
            " Put it in --want, or name it with --process if it is a setting."
        )
    held = [name for name in others if name not in results]
    if not (parts or varied):
        # With no composition, the settings are all there is to design.
        varied, held = held, []
    return Brief(wanted, limiting, targets, measured.to_numpy(), varied, held, grades, results)


def _refuse_exact_numbers(want: Condition, targets: Sequence[Target]) -> None:
    numbers = {target.name: target.label for target in targets if not target.classes}
    for name, low, high in want.bounds():
        if low == high and name in numbers:
            room = abs(low) / 20 or 1
            raise TundishError(
                f"{want.expression.quoted} asks for an exact value, which no prediction will hit."
                f" Give a range: {low - room:g} <= {quote(numbers[name])} <= {high + room:g}."
            )


def _refuse_unknown_classes(want: Condition, targets: Sequence[Target]) -> None:
    classes = {target.name: target.class_names for target in targets if target.classes}
    for name, text in want.labels():
        if name in classes and text.lower() not in map(str.lower, classes[name]):
            raise TundishError(
                f'{want.expression.quoted} names the class "{text}", which no row has.'
                f"{did_you_mean(text, classes[name])} There are {listing(classes[name])}."
            )


def _refuse_other_units(condition: Condition, data: Dataset) -> None:
    for label, name in condition.columns.items():
        if stated_unit(label, data.unit(name)) != SAME:
            raise TundishError(
                f'The ruleset converts "{label}" to {data.unit(name)}.'
                f" Call it {quote(name)}, and give its figures in {data.unit(name)}."
            )
