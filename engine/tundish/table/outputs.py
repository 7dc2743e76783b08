"""Writes a run's files so that all of them appear, or none."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, Self

import pandas as pd

from tundish.contracts.format import Format
from tundish.errors import TundishError
from tundish.registry import installed
from tundish.wording import listing

SUMMARY = "summary.json"
_STAGE = ".tundish-"
_OUT_OF_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


class Outputs:
    """Stages files in a hidden folder, and moves them into place when the `with` block ends well.

    `replaces` names the files that an earlier run of the job may have left. They go when the new
    ones arrive, except `summary.json`, which goes at once. Runs can share a folder as long as
    their file names differ.
    """

    def __init__(
        self, folder: str | Path, inputs: Iterable[str | Path] = (), replaces: Iterable[str] = ()
    ) -> None:
        self.folder = Path(folder)
        # A database address is no file, and may be too long for Path.exists to ask about.
        self._inputs = [Path(path) for path in inputs if os.path.exists(path)]  # noqa: PTH110
        self._replaces = list(replaces)
        self._asked: dict[str, Path] = {}

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._open_stage(cleanup)
            self._claim(self._replaces)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with self._cleanup:
            if error is None:
                self._place()
        if isinstance(error, OSError) and error.errno in _OUT_OF_ROOM:
            raise self._unwritable(error) from error

    @property
    def names(self) -> list[str]:
        """The files written so far."""
        return [name for name, path in self._asked.items() if path.exists()]

    def protect(self, inputs: Iterable[Path]) -> None:
        """Learn of more inputs, such as the files that a glob turned out to match."""
        self._inputs += inputs
        self._refuse_inputs(self._replaces)

    def path(self, name: str) -> Path:
        """Where to write the file that is to become `name`."""
        self._claim([name])
        return self._asked.setdefault(name, self._stage / "files" / name)

    def table(self, name: str, frame: pd.DataFrame) -> None:
        """Write a new table in the format that the name's ending calls for."""
        writer_of(name).write(frame, self.path(name))

    def _open_stage(self, cleanup: ExitStack) -> None:
        if self.folder.is_file():
            raise TundishError(f"{self.folder} is a file, so it cannot hold the outputs.")
        try:
            if not self.folder.is_dir():
                self.folder.mkdir(parents=True, exist_ok=True)
                cleanup.callback(_remove_if_empty, self.folder)
            self._stage = Path(tempfile.mkdtemp(prefix=_STAGE, dir=self.folder))
            cleanup.callback(shutil.rmtree, self._stage, ignore_errors=True)
            _take_lock(cleanup.enter_context((self._stage / "lock").open("wb")))
            (self._stage / "files").mkdir()
            (self._stage / "claims").mkdir()
        except OSError as error:
            # Even a run that cannot start must not leave the old files looking current.
            if SUMMARY in self._replaces:
                self._refuse_inputs(self._replaces)
                with suppress(OSError):
                    (self.folder / SUMMARY).unlink()
            raise self._unwritable(error) from error

    def _claim(self, names: list[str]) -> None:
        self._refuse_inputs(names)
        for name in names:
            if (self.folder / name).is_dir():
                raise TundishError(f"{self.folder / name} is a folder. Name a file to write.")
            (self._stage / "claims" / name).touch()
        for other in self.folder.glob(f"{_STAGE}*/claims"):
            if other.parent.name == self._stage.name:
                continue
            if _is_abandoned(other.parent):
                shutil.rmtree(other.parent, ignore_errors=True)
            elif any((other / name).exists() for name in names):
                raise TundishError(
                    f"Another run is writing to {self.folder}. Wait, or choose another --out."
                )
        if SUMMARY in names:
            (self.folder / SUMMARY).unlink(missing_ok=True)

    def _refuse_inputs(self, names: list[str]) -> None:
        for target in filter(Path.exists, (self.folder / name for name in names)):
            if any(path.exists() and target.samefile(path) for path in self._inputs):
                raise TundishError(
                    f"{target} is an input of this run and would be overwritten."
                    " Choose another --out."
                )

    def _place(self) -> None:
        names = sorted(self.names, key=lambda name: name == SUMMARY)
        # Old files go first, so that a kill in between cannot leave a mix of two runs.
        for name in self._replaces:
            (self.folder / name).unlink(missing_ok=True)
        for name in names:
            self._asked[name].replace(self.folder / name)
            self._asked[name] = self.folder / name

    def _unwritable(self, error: OSError) -> TundishError:
        cause = os.strerror(error.errno) if error.errno else error
        return TundishError(f"Could not write to {self.folder}: {cause}.")


def writer_of(name: str | Path) -> Format:
    """The format for a file's ending. Ask early, so that a long run does not fail at its end."""
    formats: list[type[Format]] = installed().of(Format)
    for plugin in formats:
        if str(name).lower().endswith(plugin.suffixes):
            return plugin()
    endings = listing((plugin.suffixes[0] for plugin in formats if plugin.suffixes), last="or")
    raise TundishError(f"Cannot tell which format to give {name}. End its name with {endings}.")


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _is_abandoned(stage: Path) -> bool:
    """A killed run leaves its stage behind, but the system frees its lock."""
    try:
        with (stage / "lock").open("r+b") as lock:
            _take_lock(lock)
    except OSError:
        return False
    return True


def _take_lock(file: BinaryIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
