"""The built-in formats."""

from collections.abc import Iterable

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.plugins.formats.arrow import Arrow
from tundish.plugins.formats.dask_frames import DaskFrames
from tundish.plugins.formats.delimited import Csv
from tundish.plugins.formats.excel import Excel
from tundish.plugins.formats.folders import Folder
from tundish.plugins.formats.frames import Frames
from tundish.plugins.formats.jsonlines import JsonLines
from tundish.plugins.formats.parquet import Parquet
from tundish.plugins.formats.piped import Piped
from tundish.plugins.formats.sql import Sql


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    # The first to accept a source reads it, so `lots/*.csv` must meet Folder before Csv.
    return [Frames, DaskFrames, Arrow, Sql, Piped, Folder, Csv, Excel, Parquet, JsonLines]
