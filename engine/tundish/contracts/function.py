"""Functions that rulesets can call in expressions."""

import inspect
from abc import abstractmethod
from typing import Any, ClassVar

from tundish.contracts.plugin import Plugin
from tundish.contracts.values import Group, Value


class Function(Plugin):
    """Compute one column from others, each row independently of the rest."""

    kind = "function"

    takes: ClassVar[tuple[str, ...]]
    """Each argument's type: number, text, date, boolean, group or any. A last `...` repeats one."""

    @abstractmethod
    def call(self, *arguments: Any, **named: Any) -> Value | Group:
        """Give this one parameter for each argument."""

    @classmethod
    def types_for(cls, arguments: int) -> list[str]:
        """The type of each argument, in a call with so many if the function allows that."""
        takes = list(cls.takes)
        if takes[-1] == "...":
            takes[-2:] = [takes[-2]] * (arguments - len(takes) + 2)
        return takes

    @classmethod
    def usage(cls) -> str:
        """How a ruleset calls it, such as `is_blank(x)`."""
        parameters = list(inspect.signature(cls.call).parameters.values())[1:]
        names = (f"{p.name}..." if p.kind is p.VAR_POSITIONAL else p.name for p in parameters)
        return f"{cls.name}({', '.join(names)})"
