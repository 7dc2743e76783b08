"""Compiles hot loops with numba."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Loop = TypeVar("Loop", bound=Callable[..., Any])

_FIRST_RUN = "Compiling for this machine, which takes a few seconds. Later runs skip this."
_EVERY_RUN = (
    "Compiling for this machine, which takes a few seconds."
    " To skip this in later runs, set NUMBA_CACHE_DIR to a folder that you can write to."
)
_notices: dict[object, str] = {}


def kernel(**options: Any) -> Callable[[Loop], Loop]:
    """`numba.njit` that releases the GIL, so that callers spread blocks over plain threads."""

    def compile_loop(loop: Loop) -> Loop:
        try:
            compiled, notice = numba.njit(nogil=True, cache=True, **options)(loop), _FIRST_RUN
        except RuntimeError:
            # numba refuses to cache when it finds no folder that it may write to.
            compiled, notice = numba.njit(nogil=True, **options)(loop), _EVERY_RUN
        _notices[compiled] = notice
        return cast(Loop, compiled)

    return compile_loop


class _Herald(event.Listener):  # type: ignore[misc]
    """numba calls it when it compiles, but not when it loads from its cache."""

    def on_start(self, started: Any) -> None:
        if notice := _notices.get(started.data["dispatcher"]):
            _say_once(notice)

    def on_end(self, ended: Any) -> None:
        pass


@cache
def _say_once(notice: str) -> None:
    # A progress bar replaces `sys.stderr` with a stand-in, which prints above the bar.
    if sys.__stderr__ and sys.__stderr__.isatty():
        print(notice, file=sys.stderr)


event.register("numba:compile", _Herald())
