"""Works out how a table answers to a ruleset, before any row is judged."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from tundish.contracts.format import ColumnType, Source
from tundish.contracts.rule import Rule
from tundish.errors import TundishError
from tundish.ruleset.ruleset import Ruleset
from tundish.ruleset.scope import Vocabulary
from tundish.table import conventions as survey
from tundish.table.cells import Reading, read_column
from tundish.table.conventions import GUESSED_BLANKS, Conventions, Sample
from tundish.table.headers import Match, Wanted, find_header, flat_names, match_headers, split_unit
from tundish.table.marks import own_columns
from tundish.table.reader import Binding, Doubt, Reader
from tundish.table.spelling import folded
from tundish.table.units import SAME, Conversion, common_unit, conversion, shown


def settle(
    source: Source,
    ruleset: Ruleset,
    *,
    inherited: Mapping[str, Any] | None = None,
    ignore: Iterable[str] = (),
    named: Mapping[str, ColumnType] | None = None,
    every_column: bool = False,
) -> Reader:
    """Undeclared columns are read only if a model has `named` them, or with `every_column`.

    `inherited` holds a model's conventions, which come second to the ruleset's.
    """
    settling = _Settling(source, ruleset, list(ignore), named or {}, every_column)
    stated = ruleset.spec.read.model_dump(include=set(Conventions.model_fields), exclude_none=True)
    given = {key: value for key, value in (inherited or {}).items() if value} | stated
    return settling.reader(given)


class _Settling:
    def __init__(
        self,
        source: Source,
        ruleset: Ruleset,
        ignore: list[str],
        named: Mapping[str, ColumnType],
        every_column: bool,
    ) -> None:
        self.source, self.ruleset = source, ruleset
        self.headers = flat_names(source.headers)
        self.named = named
        self.ignored = [
            name for name in ignore if name in ruleset.columns and self.headers.count(name) < 2
        ]
        left_out = {
            find_header(n, source.headers, source.name) for n in ignore if n not in self.ignored
        }
        wanted = {name: self._wanted(name) for name in [*ruleset.columns, *self.named]}
        visible = ["" if at in left_out else header for at, header in enumerate(source.headers)]
        self.matches, notes = match_headers(visible, wanted, source.name)
        if left_out:
            hidden = [header if at in left_out else "" for at, header in enumerate(source.headers)]
            loose = {name: replace(one, optional=True) for name, one in wanted.items()}
            self.ignored += (
                match_headers(hidden, loose, source.name)[0].keys() - self.matches.keys()
            )
        self._match_nameless()
        self.notes = [*source.notes, *notes]
        taken = left_out | {match.position for match in self.matches.values()}
        self.matches = {name: m for name, m in self.matches.items() if name not in self.ignored}
        self.unmatched = [at for at in range(len(self.headers)) if at not in taken]
        written_by_us, self.marks = own_columns(self.headers, self.unmatched)
        self.guessed = [at for at in self.unmatched if every_column and at not in written_by_us]

    def reader(self, given: dict[str, Any]) -> Reader:
        types = {m.position: self._type(name) for name, m in self.matches.items()}
        unsettled = [at for at, held in types.items() if held != "text"] + self.guessed
        self.sample = Sample(self.source, unsettled)
        numeric = [at for at, held in types.items() if held in ("number", "integer")] + self.guessed
        marks = (
            [given["decimal"]] if "decimal" in given else survey.decimal_marks(self.sample, numeric)
        )
        types |= survey.guess_types(self.sample, self.guessed, (marks or ["."])[0])
        dated = [at for at, held in types.items() if held == "date"]
        orders = (
            [given["date_order"]]
            if "date_order" in given
            else survey.date_orders(self.sample, dated)
        )
        options = {"decimal": marks, "date_order": orders}
        chosen = {key: found[0] for key, found in options.items() if found}
        bindings = {
            name: self._binding(name, match, chosen) for name, match in self.matches.items()
        }
        for at in self.guessed:
            blanks = self.ruleset.spec.read.blank + (GUESSED_BLANKS if types[at] != "text" else ())
            how = Reading(
                types[at],
                _header_unit(self.headers[at]),
                blanks=blanks,
                takes_balance=True,
                **chosen,
            )  # type: ignore[arg-type]
            bindings[self._free_name(at)] = Binding(at, how, guessed=True)
        converters = self._group_converters()
        shares = self._settle_shares(bindings, given.get("shares"))
        bindings = dict(sorted(bindings.items(), key=lambda item: item[1].position))
        settled = {key: found[0] for key, found in options.items() if len(found) == 1}
        return Reader(
            bindings,
            self._vocabulary(bindings),
            Conventions.model_validate({**settled, "shares": shares}),
            doubts=[Doubt(key, found[1]) for key, found in options.items() if len(found) == 2],
            group_converters=converters,
            derived=[name for name, one in self.ruleset.spec.derived.items() if not one.hidden],
            missing=[name for name in self._needed() if name not in self.matches],
            ignored=self.ignored,
            unmatched=[self.headers[at] for at in self.unmatched],
            marks=self.marks,
            usual=self._usual_spans(bindings),
            aliases={name: column.aliases for name, column in self.ruleset.columns.items()},
            notes=self.notes,
        )

    def _needed(self) -> list[str]:
        declared = self.ruleset.columns.items()
        return [
            name for name, column in declared if not column.optional and name not in self.ignored
        ]

    def _wanted(self, name: str) -> Wanted:
        if (column := self.ruleset.columns.get(name)) is None:
            unit = _header_unit(name)
            return Wanted([split_unit(name)[0]] if unit else [], unit)
        groups = (group for group in self.ruleset.spec.groups.values() if name in group.columns)
        others = [common_unit(unit) or unit for group in groups for unit in group.convert]
        return Wanted(column.aliases, column.unit, column.optional, others)

    def _match_nameless(self) -> None:
        """An empty or repeated header goes by the name that `flat_names` gives it."""
        taken = {match.position for match in self.matches.values()}
        for at, name in enumerate(self.headers):
            known = name in self.ruleset.columns or name in self.named
            if known and name not in self.matches and name not in self.ignored and at not in taken:
                self.matches[name] = Match(at, "")

    def _type(self, name: str) -> ColumnType:
        return self.named.get(name) or self.ruleset.columns[name].held

    def _free_name(self, at: int) -> str:
        name, known = self.headers[at], self.ruleset.vocabulary
        clashes = name in known.types or name in known.derived or name in known.groups
        return f"{name} (as stated)" if clashes else name

    def _binding(self, name: str, match: Match, chosen: Mapping[str, Any]) -> Binding:
        column, unit = self.ruleset.columns.get(name), self._wanted(name).unit
        convert = (conversion(match.unit, unit) if match.unit and unit else None) or SAME
        if convert != SAME:
            header = self.headers[match.position]
            self.notes.append(f'"{header}" is converted from {shown(match.unit)} to {shown(unit)}.')
        how = Reading(
            self._type(name), unit or match.unit, convert, self.ruleset.spec.read.blank, **chosen
        )
        if column is None:
            blanks = how.blanks + (GUESSED_BLANKS if how.type != "text" else ())
            return Binding(
                match.position, replace(how, blanks=blanks, takes_balance=True), guessed=True
            )
        values = {
            s: value for value, aliases in (column.values or {}).items() for s in (value, *aliases)
        }
        summed = (
            r.inputs for r in self.ruleset.rules if isinstance(r.check, Rule) and r.check.adds_up
        )
        parts = any(name in names for names in [*summed, *self.ruleset.vocabulary.groups.values()])
        takes_balance = parts or common_unit(how.unit) == "percent"
        how = replace(
            how, blanks=how.blanks + column.blank, values=values, takes_balance=takes_balance
        )
        return Binding(match.position, how)

    def _group_converters(self) -> dict[str, str]:
        converters = {}
        for name, group in self.ruleset.spec.groups.items():
            units = {common_unit(self.matches[m].unit) for m in group.columns if m in self.matches}
            for unit, function in group.convert.items():
                if common_unit(unit) not in units:
                    continue
                if len(units - {None}) > 1:
                    raise TundishError(f"{self.source.name}: only some of {name} is in {unit}.")
                converters[name] = function
                self.notes.append(f"The {name} is converted from {unit} to {group.unit}.")
        return converters

    def _settle_shares(self, bindings: dict[str, Binding], shares: str | None) -> str | None:
        for name, group in self.ruleset.spec.groups.items():
            plain = {
                m: bindings[m]
                for m in group.columns
                if m in bindings and bindings[m].reading.convert == SAME
            }
            if len(plain) < 2 and not shares:
                continue
            parts: Any = {
                m: read_column(self.sample.head[b.position], b.reading) for m, b in plain.items()
            }
            shares = shares or ("fraction" if survey.are_fractions(parts) else "percent")
            if shares == "fraction":
                for member, binding in plain.items():
                    bindings[member] = replace(
                        binding, reading=replace(binding.reading, convert=Conversion(100))
                    )
            how = (
                f"fractions, and converted to {group.unit}" if shares == "fraction" else group.unit
            )
            self.notes.append(f"The {name} is read as {how}.")
        return shares

    def _usual_spans(self, bindings: Mapping[str, Binding]) -> dict[str, tuple[float, float]]:
        spans = {
            name: survey.usual_span(
                read_column(self.sample.head[binding.position], binding.reading)
            )
            for name, binding in bindings.items()
            if binding.reading.type in ("number", "integer") and not binding.guessed
        }
        return {name: span for name, span in spans.items() if span}

    def _vocabulary(self, bindings: Mapping[str, Binding]) -> Vocabulary:
        known = self.ruleset.vocabulary
        units = {name: shown(b.reading.unit) for name, b in bindings.items() if b.reading.unit}
        return replace(
            known,
            types={name: b.reading.type for name, b in bindings.items()} | dict(known.types),
            groups={
                g: [m for m in bindings if m in members] for g, members in known.groups.items()
            },
            labels={name: self.headers[binding.position] for name, binding in bindings.items()},
            units=units | dict(known.units),
        )


def _header_unit(header: str) -> str:
    """Only from brackets, since with no ruleset to confirm it, `line_c` need not be in °C."""
    unit = split_unit(header)[1]
    return (
        unit if header.endswith((")", "]")) and common_unit(unit) and folded(unit) != "min" else ""
    )
