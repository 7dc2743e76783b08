"""A report presents the result of one job."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from tundish.contracts.plugin import Plugin

Result = TypeVar("Result")


class Report(Plugin, Generic[Result]):
    """Write one file that presents a result."""

    kind = "report"

    job: ClassVar[str]
    """The command whose result it takes, such as `check`."""
    file_name: ClassVar[str] = "report.html"

    @abstractmethod
    def write(self, result: Result, path: Path) -> None: ...
