"""Works out how to read a table under a ruleset, before any row is judged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tundish.contracts.format import ColumnType, Source
from tundish.contracts.rule import Rule
from tundish.contracts.values import Value
from tundish.errors import TundishError
from tundish.ruleset.ruleset import Ruleset
from tundish.ruleset.scope import Vocabulary
from tundish.table import conventions as survey
from tundish.table.cells import Reading, read_column
from tundish.table.conventions import GUESSED_BLANKS, Conventions, Sample
from tundish.table.marks import own_columns
from tundish.table.pairing import Pairing, header_unit, pair
from tundish.table.reader import WHOLE, Binding, Doubt, Reader
from tundish.table.units import SAME, Conversion, common_unit, conversion, shown
from tundish.wording import did_you_mean, listing

_NUMERIC = ("number", "integer")


def settle(
    source: Source,
    ruleset: Ruleset,
    *,
    inherited: Mapping[str, Any],
    ignore: Sequence[str],
    named: Mapping[str, ColumnType],
    every_column: bool,
) -> Reader:
    """Undeclared columns are read only if a model has `named` them, or with `every_column`.

    `inherited` holds a model's conventions, which come second to the ruleset's.
    """
    pairing = pair(source, ruleset, named, ignore)
    _refuse_unknown_names(ruleset, pairing, source.name)
    ours, marks = own_columns(pairing.headers, pairing.unmatched)
    guessed = [at for at in pairing.unmatched if every_column and at not in ours]
    types = {
        match.position: named.get(name) or ruleset.columns[name].held
        for name, match in pairing.matches.items()
    }
    stated = ruleset.spec.read.model_dump(include=set(Conventions.model_fields))
    given = {key: value for layer in (inherited, stated) for key, value in layer.items() if value}
    sample = Sample(source, [at for at, held in types.items() if held != "text"] + guessed)
    if not stated["decimal"] and _is_saved_otherwise(sample, given.get("decimal")):
        del given["decimal"]
    possible = _possible_conventions(sample, types, guessed, given)

    chosen: dict[str, Any] = {key: found[0] for key, found in possible.items() if found}
    binder = _Binder(
        ruleset, pairing, sample, Reading("text", blanks=ruleset.spec.read.blank, **chosen)
    )
    bindings = binder.bind(types, guessed)
    converters = binder.group_converters()
    shares = binder.settle_shares(bindings, given.get("shares"))
    settled = {key: found[0] for key, found in possible.items() if len(found) == 1}
    needed = (name for name, column in ruleset.columns.items() if not column.optional)
    return Reader(
        bindings,
        _vocabulary(ruleset, bindings, pairing.headers),
        Conventions.model_validate({**settled, "shares": shares}),
        doubts=[Doubt(key, found[1]) for key, found in possible.items() if len(found) == 2],
        group_converters=converters,
        derived=[name for name, one in ruleset.spec.derived.items() if not one.hidden],
        missing=[name for name in needed if name not in bindings and name not in pairing.ignored],
        ignored=pairing.ignored,
        unmatched=[pairing.headers[at] for at in pairing.unmatched],
        marks=marks,
        usual=binder.usual_spans(bindings),
        aliases={name: column.aliases for name, column in ruleset.columns.items()},
        notes=[*source.notes, *pairing.notes, *binder.notes],
    )


def _refuse_unknown_names(ruleset: Ruleset, pairing: Pairing, table: str) -> None:
    for name in ruleset.implied:
        if name not in pairing.matches and name not in pairing.ignored:
            users = (
                rule.place for rule in ruleset.rules if not rule.column and name in rule.inputs
            )
            raise TundishError(
                f'{next(users, ruleset.name)}: "{name}" is neither declared'
                f" nor a column of {table}."
                f"{did_you_mean(name, pairing.headers)} It has {listing(pairing.headers, most=30)}."
            )


def _is_saved_otherwise(sample: Sample, mark: str | None) -> bool:
    """Whether a batch comes from another locale than a model's history, delimiter and all."""
    if mark is None or (sample.source.layout.delimiter == ",") == (mark == "."):
        return False
    return survey.decimal_marks(sample, list(sample.head)) == ["," if mark == "." else "."]


def _possible_conventions(
    sample: Sample, types: dict[int, ColumnType], guessed: list[int], given: Mapping[str, str]
) -> dict[str, list[str]]:
    """Also adds the guessed columns' types, which need the decimal mark and bring more dates."""
    numeric = [at for at, held in types.items() if held in _NUMERIC] + guessed
    marks = [given["decimal"]] if "decimal" in given else survey.decimal_marks(sample, numeric)
    types |= survey.guess_types(sample, guessed, marks[0] if marks else ".")
    dated = [at for at, held in types.items() if held == "date"]
    orders = [given["date_order"]] if "date_order" in given else survey.date_orders(sample, dated)
    return {"decimal": marks, "date_order": orders}


class _Binder:
    """Says how each column is read, and notes what the user should know of that."""

    def __init__(self, ruleset: Ruleset, pairing: Pairing, sample: Sample, base: Reading) -> None:
        self._ruleset, self._pairing, self._sample, self._base = ruleset, pairing, sample, base
        self.notes: list[str] = []

    def bind(self, types: Mapping[int, ColumnType], guessed: Sequence[int]) -> dict[str, Binding]:
        bindings, known = {}, self._ruleset.vocabulary
        for name, match in self._pairing.matches.items():
            unit = self._pairing.wanted[name].unit
            convert = (conversion(match.unit, unit) if match.unit and unit else None) or SAME
            if convert != SAME:
                header = self._pairing.headers[match.position]
                self.notes.append(
                    f'"{header}" is converted from {shown(match.unit)} to {shown(unit)}.'
                )
            how = replace(
                self._base, type=types[match.position], unit=unit or match.unit, convert=convert
            )
            is_declared = name in known.types
            bindings[name] = Binding(
                match.position,
                self._declared(name, how) if is_declared else _lenient(how),
                not is_declared,
            )
        for at in guessed:
            name = self._pairing.headers[at]
            how = replace(self._base, type=types[at], unit=header_unit(name))
            clashes = name in known.types or name in known.derived or name in known.groups
            bindings[f"{name} (as stated)" if clashes else name] = Binding(at, _lenient(how), True)
        return dict(sorted(bindings.items(), key=lambda item: item[1].position))

    def group_converters(self) -> dict[str, str]:
        converters, matches = {}, self._pairing.matches
        for name, group in self._ruleset.spec.groups.items():
            units = {common_unit(matches[part].unit) for part in group.columns if part in matches}
            for unit, function in group.convert.items():
                if common_unit(unit) not in units:
                    continue
                if len(units - {None}) > 1:
                    raise TundishError(
                        f"{self._sample.source.name}: only some of the {name} is in {unit}."
                        " Leave the other columns out with --ignore."
                    )
                converters[name] = function
                self.notes.append(f"The {name} is converted from {unit} to {group.unit}.")
        return converters

    def settle_shares(self, bindings: dict[str, Binding], shares: str | None) -> str | None:
        """Tell fractions from percent, and have fractions converted."""
        for name, group in self._ruleset.spec.groups.items():
            plain = [
                p for p in group.columns if p in bindings and bindings[p].reading.convert == SAME
            ]
            if len(plain) < (1 if shares else 2):
                continue
            if not shares:
                opening = self._first_amounts({part: bindings[part] for part in plain})
                shares = "fraction" if survey.are_fractions(opening, group.main) else "percent"
            for part in plain if shares == "fraction" else ():
                how = replace(bindings[part].reading, convert=Conversion(WHOLE))
                bindings[part] = replace(bindings[part], reading=how)
            read_as = (
                f"fractions, and converted to {group.unit}" if shares == "fraction" else group.unit
            )
            self.notes.append(f"The {name} is read as {read_as}.")
        return shares

    def usual_spans(self, bindings: Mapping[str, Binding]) -> dict[str, tuple[float, float]]:
        measured = (
            n for n, one in bindings.items() if one.reading.type in _NUMERIC and not one.guessed
        )
        spans = {name: survey.usual_span(self._opening(bindings[name])) for name in measured}
        return {name: span for name, span in spans.items() if span}

    def _first_amounts(self, parts: Mapping[str, Binding]) -> Any:
        for cells in self._sample.stretches([one.position for one in parts.values()]):
            amounts = {
                name: read_column(cells[one.position], one.reading) for name, one in parts.items()
            }
            if any(amount.known.any() for amount in amounts.values()):
                break
        return amounts

    def _opening(self, binding: Binding) -> Value:
        return read_column(self._sample.head[binding.position], binding.reading)

    def _declared(self, name: str, how: Reading) -> Reading:
        column, ruleset = self._ruleset.columns[name], self._ruleset
        summed = (
            one.inputs for one in ruleset.rules if isinstance(one.check, Rule) and one.check.adds_up
        )
        is_part = any(name in parts for parts in (*summed, *ruleset.vocabulary.groups.values()))
        return replace(
            how,
            blanks=how.blanks + column.blank,
            values=ruleset.vocabulary.allowed.get(name, {}),
            takes_balance=is_part or common_unit(how.unit) == "percent",
        )


def _lenient(how: Reading) -> Reading:
    return (
        how
        if how.type == "text"
        else replace(how, blanks=how.blanks + GUESSED_BLANKS, takes_balance=True)
    )


def _vocabulary(
    ruleset: Ruleset, bindings: Mapping[str, Binding], headers: Sequence[str]
) -> Vocabulary:
    known = ruleset.vocabulary
    units = {name: shown(one.reading.unit) for name, one in bindings.items() if one.reading.unit}
    return replace(
        known,
        types={name: one.reading.type for name, one in bindings.items()} | dict(known.types),
        groups={name: [p for p in bindings if p in parts] for name, parts in known.groups.items()},
        labels={name: headers[one.position] for name, one in bindings.items()},
        units=units | dict(known.units),
    )
