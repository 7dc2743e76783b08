"""The ruleset format. The editor schema and the reference come from these fields."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tundish.contracts.format import ColumnType
from tundish.contracts.rule import Bound, Share, Word, Words
from tundish.detection.spec import Detection
from tundish.table.conventions import Conventions

FORMAT_VERSION = 1
Cell = Word | None


def _with_aliases(values: Any) -> Any:
    if not isinstance(values, list):
        return values
    if any(isinstance(item, list) for item in values):
        raise ValueError("it has a list where a value should be")
    spelled = (one if isinstance(one, dict) else {one: []} for one in values if one is not None)
    return {name: aliases or [] for one in spelled for name, aliases in one.items()}


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | None) else [value]


_any_case = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
Severity = Annotated[Literal["error", "warning"], _any_case]
Spellings = Annotated[
    dict[Word, Words],
    BeforeValidator(
        _with_aliases, json_schema_input_type=list[Any] | dict[str, list[Any] | str | None]
    ),
]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class ColumnSpec(Part):
    """A column: how to find and read it, and the checks on it alone."""

    type: Annotated[ColumnType | None, _any_case] = Field(
        None,
        description="What its cells hold. By default its limits or values tell, or it is text.",
    )
    description: str = Field("", description="A note for readers of the ruleset.")
    unit: str = Field("", description="The unit of its limits. A header's other unit is converted.")
    aliases: Words = Field((), description="Other headers that mean this column.")
    optional: bool = Field(False, description="The table may lack the column.")
    blank: Words = Field((), description="Spellings that mean a blank cell, such as NA or -999.")
    required: bool = Field(False, description="No cell may be blank.")
    unique: bool = Field(False, description="No value may repeat.")
    min: Bound = Field(None, description="The lowest value or earliest date that passes.")
    max: Bound = Field(None, description="The highest value or latest date that passes.")
    above: Bound = Field(None, description="Values must be greater than this.")
    below: Bound = Field(None, description="Values must be less than this.")
    warn_below: Bound = Field(None, description="A lower value is possible but gets a warning.")
    warn_above: Bound = Field(None, description="A higher value is possible but gets a warning.")
    values: Spellings | None = Field(None, description="The allowed values, with any aliases.")
    pattern: Word | None = Field(None, description="A regular expression for the whole value.")
    min_length: int | None = Field(None, ge=0, description="The fewest characters.")
    max_length: int | None = Field(None, ge=0, description="The most characters.")
    severity: Severity = Field("error", description="What breaking this column's checks counts as.")
    max_failure_rate: Share | None = Field(
        None, description="The share of rows that may fail each check before the table fails."
    )

    @property
    def held(self) -> ColumnType:
        limits = (self.min, self.max, self.above, self.below, self.warn_below, self.warn_above)
        stated = [str(limit) for limit in limits if limit is not None]
        if self.type or any(re.match(r"\d{4}-\d\d-", limit) for limit in stated):
            return self.type or "date"
        are_numbers = self.values and all(
            re.fullmatch(r"0|-?[1-9]\d*|-?\d+\.\d+", one) for one in self.values
        )
        return "number" if self.unit or stated or are_numbers else "text"


class GroupSpec(Part):
    """Columns that are parts of one whole. A rule can name the group for those the table has."""

    columns: Spellings = Field(description="The parts, with any aliases. Each is optional.")
    unit: str = Field("%", description="The unit in which the parts add up to 100.")
    main: Words = Field((), description="The parts that can be most of the whole. By default, any.")
    headers: Words = Field((), description="More spellings of every part, such as w({}).")
    convert: dict[str, str] = Field(
        {}, description="A unit that needs the whole group to convert, and the function for it."
    )


class DerivedSpec(Part):
    """A column worked out from others. The expression alone will do."""

    value: Word = Field(description="An expression.")
    unit: str = Field("", description="Shown in messages.")
    hidden: bool = Field(False, description="Only a step for other rules: not in the tidy table.")


class TableSpec(Part):
    """Facts or limits, looked up by each row's own values."""

    by: Words = Field(min_length=1, description="The columns that pick an entry.")
    file: str | None = Field(None, description="A CSV or Excel file, relative to the ruleset.")
    sheet: Word | None = Field(None, description="The worksheet in that file.")
    rows: list[dict[str, Cell]] | None = Field(None, description="The entries, instead of a file.")

    @model_validator(mode="after")
    def _has_entries(self) -> Self:
        if self.file is None and self.rows is None:
            raise ValueError('it needs "file" or "rows"')
        return self


class RuleSpec(Part):
    """The keys that every rule takes, beside those of its kind."""

    name: Word | None = Field(None, description="Names it in findings. By default, its number.")
    when: Word | None = Field(None, description="A condition. Rows where it is false are skipped.")
    unless_failed: Words = Field((), description="Skip rows that already fail these earlier rules.")
    severity: Severity = Field("error", description="An error rejects the row; a warning does not.")
    reason: str | None = Field(
        None, description='What follows "x is 5, but" in the message. {column} shows a value.'
    )
    message: str | None = Field(None, description="The whole message. {column} shows a value.")
    max_failure_rate: Share | None = Field(
        None, description="The share of rows that may fail it before the table fails."
    )
    enabled: bool = Field(True, description="False switches off an inherited rule of this name.")


class ReadSpec(Conventions):
    """Where the table is and how it writes things. What is left out is worked out."""

    sheet: Word | None = Field(None, description="The worksheet.")
    header: Annotated[
        tuple[Annotated[int, Field(ge=1)], ...] | None,
        BeforeValidator(_listed, json_schema_input_type=int | list[int]),
    ] = Field(
        None,
        description="The line or sheet row of the header, a list if it is stacked, or [] if none.",
    )
    encoding: str | None = Field(None, description="The text encoding, such as gb18030.")
    delimiter: str | None = Field(None, description="The character between cells.")
    blank: Words = Field((), description="Spellings that mean a blank cell in every column.")


class AcceptSpec(Part):
    """A known exception. It is shown and counted, but never rejects its row."""

    key: Words = Field(description="The row's key, as findings.csv gives it.")
    rule: Word = Field(description="The rule that it breaks.")
    value: Cell = Field(description="The value, as findings.csv gives it.")
    reason: Word = Field(description="Why it is accepted.")


class ExampleSpec(Part):
    """A row that must pass every rule, or must fail the named ones. `tundish lint` runs it."""

    row: dict[str, Cell] | None = Field(None, description="Cells under their headers.")
    rows: list[dict[str, Cell]] | None = Field(None, description="Several rows, judged together.")
    fails: Words = Field((), description="The rules that it must fail.")

    @model_validator(mode="after")
    def _has_rows(self) -> Self:
        if (self.row is None) == (self.rows is None):
            raise ValueError('it needs either "row" or "rows"')
        return self


class RulesetSpec(Part):
    """A ruleset file."""

    tundish: Literal[1] = Field(description="The version of this format.")
    name: Word = Field("", description="Names it in reports. By default, the file's name.")
    description: str = Field("", description="What it is for.")
    extends: Words = Field((), description="Rulesets to build on: bundled names or paths.")
    read: ReadSpec = Field(
        default_factory=ReadSpec.model_construct, description="How to read the table."
    )
    key: Words = Field((), description="The columns that name a row in findings.")
    columns: dict[str, ColumnSpec] = Field({}, description="The columns, by name.")
    groups: dict[str, GroupSpec] = Field({}, description="Sets of columns that make up a whole.")
    tables: dict[str, TableSpec] = Field({}, description="Facts and limits to look up.")
    derived: dict[str, DerivedSpec] = Field({}, description="Columns worked out from others.")
    rules: list[dict[str, Any]] = Field([], description="Checks across columns or rows.")
    detect: Detection | None = Field(None, description="The detectors to run, or `default`.")
    accept: list[AcceptSpec] = Field(
        [], description="Known exceptions, or a sheet of them: {file: known.xlsx}."
    )
    max_failure_rate: Share | None = Field(
        None, description="The share of rows that may be rejected before the table fails."
    )
    allow_empty: bool = Field(False, description="A table with no rows passes.")
    examples: list[ExampleSpec] = Field([], description="Rows that show what the rules mean.")
