"""The base of every plugin, and the one hook that announces them."""

import inspect
from collections.abc import Iterable
from typing import ClassVar

import pluggy
from pydantic import BaseModel, ConfigDict

hookspec = pluggy.HookspecMarker("tundish")
hookimpl = pluggy.HookimplMarker("tundish")


class Plugin(BaseModel):
    """A frozen model whose fields are its options and whose docstring says what it does."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    kind: ClassVar[str]
    name: ClassVar[str]

    @classmethod
    def purpose(cls) -> str:
        """The first paragraph of the docstring, on one line."""
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split())


@hookspec
def tundish_plugins() -> Iterable[type[Plugin]]:
    """Return the plugin classes of one entry point in the group `tundish`."""
    return ()
