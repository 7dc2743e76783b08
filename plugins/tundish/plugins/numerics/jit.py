"""Compiles hot loops with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Loop = TypeVar("Loop", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Loop], Loop]:
    """`numba.njit` that releases the GIL, so that callers spread blocks over plain threads."""

    def compile_loop(loop: Loop) -> Loop:
        try:
            return cast(Loop, numba.njit(nogil=True, cache=True, **options)(loop))
        except RuntimeError:
            # numba refuses to cache when it finds no folder that it may write to.
            return cast(Loop, numba.njit(nogil=True, **options)(loop))

    return compile_loop
