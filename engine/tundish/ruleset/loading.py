"""Loads a ruleset, or refuses it with every mistake and its line."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from tundish.errors import TundishError
from tundish.registry import describe_fault, installed
from tundish.ruleset.compiling import Compiler
from tundish.ruleset.document import (
    Items,
    Mistake,
    MistakesError,
    Place,
    Section,
    as_number,
    located,
    place_of,
)
from tundish.ruleset.implied import Probe
from tundish.ruleset.inheritance import Lineage, find_ruleset
from tundish.ruleset.model import FORMAT_VERSION, AcceptSpec, ColumnSpec, RulesetSpec
from tundish.ruleset.ruleset import Ruleset
from tundish.ruleset.scope import Vocabulary
from tundish.ruleset.sheets import lookup_table, read_sheet
from tundish.table.spelling import folded
from tundish.table.units import shown
from tundish.wording import did_you_mean

Rules = str | os.PathLike[str] | Mapping[str, Any] | Ruleset
_SINGULAR = {"columns": "column", "groups": "group", "tables": "table", "derived": "derived column"}


def load_ruleset(rules: Rules) -> Ruleset:
    """Take a path, a bundled name, a dict of the same shape as the YAML, or a loaded ruleset."""
    if isinstance(rules, Ruleset):
        return rules
    lineage = Lineage()
    if isinstance(rules, Mapping):
        top = Place("the ruleset")
        document = lineage.merge(located(rules, top), Path())
    else:
        path = find_ruleset(os.fspath(rules))
        top, document = Place(str(path), 1), lineage.read(path)
    if "name" not in document:
        document.put("name", Path(top.file).stem, top)
    return _Loader(document, top, lineage.paths).load()


class _Loader:
    def __init__(self, document: Section, top: Place, paths: list[Path]) -> None:
        self._document, self._top, self._paths = document, top, paths
        self._mistakes: list[Mistake] = []

    def load(self) -> Ruleset:
        self._check_version()
        self._read_sheets()
        if self._document.get("detect") is not None:
            _make_numbers(self._document["detect"])
        spec = self._validated()
        columns = _all_columns(spec)
        compiler = Compiler(self._ruleset(spec, columns))
        rules = compiler.compile()
        if compiler.mistakes and (implied := _implied(compiler.ruleset)):
            compiler = Compiler(
                replace(self._ruleset(spec, columns | implied), implied=list(implied))
            )
            rules = compiler.compile()
        ruleset = replace(compiler.ruleset, rules=rules)
        self._check_names(ruleset)
        if mistakes := self._mistakes + compiler.mistakes:
            raise MistakesError(mistakes)
        if not ruleset.rules and spec.detect is None:
            raise MistakesError([Mistake(self._top, "has no rules, no columns and no detectors.")])
        return ruleset

    def _ruleset(self, spec: RulesetSpec, columns: Mapping[str, ColumnSpec]) -> Ruleset:
        return Ruleset(
            spec, columns, (), self._vocabulary(spec, columns), self._document, self._paths
        )

    def _check_version(self) -> None:
        version = as_number(self._document.get("tundish"))
        if version == FORMAT_VERSION:
            self._document["tundish"] = FORMAT_VERSION
        elif type(version) is int and version > FORMAT_VERSION:
            self._note(("tundish",), f"has format version {version}. Upgrade Tundish to read it.")
            raise MistakesError(self._mistakes)
        else:
            self._note(("tundish",), f"a ruleset starts with the line `tundish: {FORMAT_VERSION}`.")
            self._document["tundish"] = FORMAT_VERSION

    def _read_sheets(self) -> None:
        tables, accept = self._document.get("tables"), self._document.get("accept")
        for table in tables.values() if isinstance(tables, Section) else ():
            if isinstance(table, Section) and table.get("file") and "rows" not in table:
                table.put("rows", self._sheet(table), table.places["file"])
                table.pop("file")
        if isinstance(accept, Items):
            self._document["accept"] = entries = Items()
            for at, entry in enumerate(accept):
                if not (isinstance(entry, Section) and "file" in entry):
                    entries.put(entry, accept.places[at])
                    continue
                rows = self._sheet(entry)
                for line, row in enumerate(rows):
                    cells = {folded(key): cell for key, cell in row.items()}
                    own = {key: cells[key] for key in AcceptSpec.model_fields if key in cells}
                    entries.put(located(own, rows.places[line]), rows.places[line])

    def _sheet(self, entry: Section) -> Items:
        place, sheet = entry.places["file"], entry.get("sheet")
        path = Path(place.file).parent / str(entry["file"])
        self._paths.append(path)
        try:
            return read_sheet(path, None if sheet is None else str(sheet))
        except (TundishError, OSError) as error:
            raise MistakesError(
                [*self._mistakes, Mistake(place, f"cannot read that. {error}")]
            ) from None

    def _validated(self) -> RulesetSpec:
        """Note each fault and drop what has it, so that the rest can still be checked."""
        while True:
            try:
                return RulesetSpec.model_validate(self._document)
            except ValidationError as error:
                faults = error.errors()
            for fault in faults:
                who, options, rest = _owner(fault["loc"])
                self._note(fault["loc"], f"{who} {describe_fault({**fault, 'loc': rest}, options)}")
            # Within a mapping of settings, the others still make sense without the faulty one.
            droppable = {
                fault["loc"][: 3 if fault["loc"][0] == "columns" else None]
                for fault in faults
                if fault["type"] == "extra_forbidden" or fault["loc"][0] == "columns"
            }
            if not any(list(map(self._drop, droppable))):
                raise MistakesError(self._mistakes)

    def _drop(self, path: tuple[Any, ...]) -> bool:
        node: Any = self._document
        for step in path[:-1]:
            node = node[step]
        return isinstance(node, Section) and node.pop(path[-1], self) is not self

    def _vocabulary(self, spec: RulesetSpec, columns: Mapping[str, ColumnSpec]) -> Vocabulary:
        tables = {}
        for name, table in spec.tables.items():
            rows = table.rows or []
            places = [self._place("tables", name, "rows", at) for at in range(len(rows))]
            try:
                tables[name] = lookup_table(name, table.by, rows, places)
            except TundishError as error:
                self._note(("tables", name), f'table "{name}" {error}')
                raise MistakesError(self._mistakes) from None
        units = {
            name: entry.unit for part in (columns, spec.derived) for name, entry in part.items()
        }
        return Vocabulary(
            types={name: column.held for name, column in columns.items()},
            groups={name: list(group.columns) for name, group in spec.groups.items()},
            derived={name: derived.value for name, derived in spec.derived.items()},
            tables=tables,
            allowed={
                name: {
                    word: value
                    for value, aliases in column.values.items()
                    for word in (value, *aliases)
                }
                for name, column in columns.items()
                if column.values
            },
            units={name: shown(unit) for name, unit in units.items() if unit},
        )

    def _check_names(self, ruleset: Ruleset) -> None:
        spec, known = ruleset.spec, [*ruleset.columns, *ruleset.spec.derived]
        for section in ("derived", "groups"):
            for name in getattr(spec, section).keys() & ruleset.columns.keys():
                self._note((section, name), f'"{name}" is already the name of a column.')
        owners = {folded(a): name for name, one in ruleset.columns.items() for a in one.aliases}
        parts = {part for group in spec.groups.values() for part in group.columns}
        for name in spec.columns.keys() - parts:
            if (owner := owners.get(folded(name), name)) != name:
                self._note(("columns", name), f'"{name}" is an alias of "{owner}". Use that name.')
        for name in (name for name in spec.key if name not in ruleset.columns):
            self._note(
                ("key",), f'the key "{name}" is not under `columns`.{did_you_mean(name, known)}'
            )
        functions = [(name, call) for name, g in spec.groups.items() for call in g.convert.values()]
        try:
            path: tuple[str, ...] = ("detect",)
            if spec.detect:
                spec.detect.plugins()
            for name, function in functions:
                path = ("groups", name, "convert")
                installed().find("function", function)
        except TundishError as error:
            self._note(path, str(error))

    def _place(self, *path: Any) -> Place:
        return place_of(self._document, path, self._top)

    def _note(self, path: tuple[Any, ...], message: str) -> None:
        self._mistakes.append(Mistake(self._place(*path), message))


def _implied(ruleset: Ruleset) -> dict[str, ColumnSpec]:
    found: dict[str, str | None] = {}
    Compiler(ruleset, partial(Probe, ruleset.vocabulary, ruleset.columns, found)).compile()
    types = {name: held or "text" for name, held in found.items() if held != "group"}
    return {name: ColumnSpec.model_validate({"type": held}) for name, held in types.items()}


def _all_columns(spec: RulesetSpec) -> dict[str, ColumnSpec]:
    columns = {}
    for group in spec.groups.values():
        for name, aliases in group.columns.items():
            own = spec.columns[name].model_dump(exclude_unset=True) if name in spec.columns else {}
            spellings = [*aliases, *(header.replace("{}", name) for header in group.headers)]
            part = {"type": "number", "unit": group.unit, "optional": True, **own}
            columns[name] = ColumnSpec.model_validate(
                part | {"aliases": [*spellings, *own.get("aliases", ())]}
            )
    return columns | {name: column for name, column in spec.columns.items() if name not in columns}


def _owner(path: tuple[Any, ...]) -> tuple[str, list[str], tuple[Any, ...]]:
    """What a fault is in, the options that it takes, and the rest of the path."""
    field = RulesetSpec.model_fields.get(path[0])
    kinds = (field.annotation, *get_args(field.annotation)) if field else ()
    model = next((k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)), None)
    if model is None or len(path) == 1:
        return "the ruleset", list(RulesetSpec.model_fields), path
    if path[0] in _SINGULAR:
        return f'{_SINGULAR[path[0]]} "{path[1]}"', list(model.model_fields), path[2:]
    who = f"an entry of `{path[0]}`" if isinstance(path[1], int) else f"`{path[0]}`"
    return who, list(model.model_fields), path[1:]


def _make_numbers(node: Any) -> None:
    """Options may go to a library as they are, so here `1e-3` has to be a number."""
    steps = (
        node.keys()
        if isinstance(node, dict)
        else range(len(node))
        if isinstance(node, list)
        else ()
    )
    for step in steps:
        if step not in ("columns", "ignore", "categories", "by"):
            node[step] = as_number(node[step])
            _make_numbers(node[step])
