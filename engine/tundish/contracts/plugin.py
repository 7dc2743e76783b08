"""The base of every plugin, and the one hook that announces them."""

import inspect
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar

import pluggy
from pydantic import BaseModel, ConfigDict

from tundish.errors import TundishError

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


@contextmanager
def answering(plugin: Plugin | type[Plugin]) -> Iterator[None]:
    """Stop the run in a plugin's name if it crashes. An error that names its cause passes."""
    try:
        yield
    except (TundishError, OSError):
        raise
    except (Exception, SystemExit) as error:
        logging.getLogger(__name__).debug("A plugin crashed", exc_info=True)
        cause = f"{type(error).__name__}: {error}"
        raise TundishError(f'The {plugin.kind} "{plugin.name}" failed: {cause}') from error


@hookspec
def tundish_plugins() -> Iterable[type[Plugin]]:
    """Return the plugin classes of one entry point in the group `tundish`."""
    return ()
