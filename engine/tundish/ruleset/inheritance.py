"""Finds a ruleset's file, and merges in the rulesets that it extends."""

from pathlib import Path
from typing import Any

from tundish.errors import RulesetError
from tundish.ruleset.document import Items, Mistake, MistakesError, Place, Section, read_document
from tundish.wording import did_you_mean, listing

MAX_FILES = 32
_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the rulesets inside the package; a checkout keeps them at its top.
BUNDLED = (
    _PACKAGE / "rulesets" if (_PACKAGE / "rulesets").is_dir() else _PACKAGE.parents[1] / "rulesets"
)
_OWN_KEYS = ("name", "description", "extends", "examples")


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.yaml"))


def find_ruleset(reference: str | Path, beside: Path = Path()) -> Path:
    if (path := beside / reference).is_file():
        return path
    if str(reference) in (names := bundled_names()):
        return BUNDLED / f"{reference}.yaml"
    raise RulesetError(
        f'"{reference}" is neither a file nor a bundled ruleset.'
        f"{did_you_mean(str(reference), names)} Bundled: {listing(names)}."
    )


class Lineage:
    """Merges one ruleset with its ancestors, and lists the files that it read."""

    def __init__(self) -> None:
        self.paths: list[Path] = []

    def read(self, path: Path, children: tuple[Path, ...] = ()) -> Section:
        self.paths.append(path)
        document = read_document(path, str(path))
        if document is None:
            raise MistakesError([Mistake(Place(str(path)), "is empty, so there are no rules.")])
        if not isinstance(document, Section):
            message = "is not a ruleset, which starts with `tundish: 1` and has `key: value` lines."
            raise MistakesError([Mistake(Place(str(path), 1), message)])
        return self.merge(document, path.parent, (*children, path.resolve()))

    def merge(self, document: Section, folder: Path, children: tuple[Path, ...] = ()) -> Section:
        own = _normalised(document)
        merged = Section()
        parents = own.get("extends") or []
        for reference in parents if isinstance(parents, list) else [parents]:
            parent = self.read(self._parent(reference, folder, children, own), children)
            for key in ("tundish", *_OWN_KEYS):
                parent.pop(key, None)
            merged = _merged(merged, parent)
        merged = _merged(merged, own)
        merged.pop("extends", None)
        return merged

    def _parent(
        self, reference: Any, folder: Path, children: tuple[Path, ...], own: Section
    ) -> Path:
        try:
            path = find_ruleset(str(reference), folder)
            if path.resolve() in children:
                raise RulesetError(f"{path.name} leads back to itself.")
            if len(self.paths) >= MAX_FILES:
                raise RulesetError(f"That makes more than {MAX_FILES} files.")
        except RulesetError as error:
            raise MistakesError(
                [Mistake(own.places["extends"], f"cannot extend that. {error}")]
            ) from None
        return path


def _normalised(document: Section) -> Section:
    """Spell out the short forms, so that they merge like the long ones."""
    own = Section()
    for key, value in document.items():
        place = document.places[key]
        if key in ("columns", "derived") and isinstance(value, Section):
            value = _expanded(value, "type" if key == "columns" else "value")
        elif key == "accept" and not isinstance(value, Items | None):
            value, entry = Items(), value
            value.put(
                entry if isinstance(entry, Section) else _section("file", entry, place), place
            )
        elif key == "detect" and value == "default":
            value = Section()
        if value is not None or key == "detect":
            own.put(key, value, place)
    return own


def _expanded(entries: Section, key: str) -> Section:
    expanded = Section()
    for name, entry in entries.items():
        place = entries.places[name]
        if not isinstance(entry, Section):
            entry = Section() if entry is None else _section(key, entry, place)
        if entry.get("required") is True and "optional" not in entry:
            # Even if a parent lets the table lack it.
            entry.put("optional", False, place)
        expanded.put(name, entry, place)
    return expanded


def _section(key: str, value: Any, place: Place) -> Section:
    section = Section()
    section.put(key, value, place)
    return section


def _merged(parent: Section, child: Section) -> Section:
    merged = _overlaid(parent, child, depth=0)
    for key, depth in (("columns", 1), ("groups", 2), ("read", 0), ("tables", 0), ("derived", 0)):
        if isinstance(parent.get(key), Section) and isinstance(child.get(key), Section):
            merged[key] = _overlaid(parent[key], child[key], depth)
    for key in ("rules", "accept"):
        if isinstance(parent.get(key), Items) and isinstance(child.get(key), Items):
            merged[key] = _joined(parent[key], child[key])
    return merged


def _overlaid(parent: Section, child: Section, depth: int) -> Section:
    merged = Section()
    for layer in (parent, child):
        for key, value in layer.items():
            if depth and isinstance(value, Section) and isinstance(merged.get(key), Section):
                value = _overlaid(merged[key], value, depth - 1)
            merged.put(key, value, layer.places[key])
    return merged


def _joined(parent: Items, child: Items) -> Items:
    """A child's item takes the place of the parent's of the same name, or else comes last."""
    joined, inherited = Items(), {}
    for at, item in enumerate(parent):
        joined.put(item, parent.places[at])
        if isinstance(item, Section) and item.get("name") is not None:
            inherited[str(item["name"])] = at
    for at, item in enumerate(child):
        name = str(item.get("name")) if isinstance(item, Section) else None
        if (earlier := inherited.pop(name, None) if name else None) is None:
            joined.put(item, child.places[at])
        else:
            joined[earlier], joined.places[earlier] = item, child.places[at]

    return joined
