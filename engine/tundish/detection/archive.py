"""Stores a tree of JSON values and numeric arrays as a zip, which is read without running code."""

import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

MOST_BYTES = 2 * 2**30
MOST_MANIFEST_BYTES = 64 * 2**20
MOST_DEPTH = 32

_MANIFEST = "manifest.json"
_ARRAY = "$array"
_NUMERIC = "biuf"


def write_archive(tree: dict[str, Any], path: Path) -> None:
    """Raise ValueError for a tree that could not be read back as it is."""
    arrays: dict[str, np.typing.NDArray[Any]] = {}
    manifest = json.dumps(_pack(tree, arrays, 0), ensure_ascii=False, indent=1).encode()
    _check_size(len(manifest), sum(array.nbytes + 128 for array in arrays.values()))
    # A bare ZipInfo carries a fixed date, so the same tree gives the same bytes.
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(name), content.getvalue(), zipfile.ZIP_DEFLATED, 1)


def read_manifest(archive: zipfile.ZipFile) -> Any:
    """The tree, with names in place of its arrays."""
    members = archive.infolist()
    if any(
        each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members
    ):
        raise ValueError("it is compressed in a way that Tundish does not use")
    _check_size(archive.getinfo(_MANIFEST).file_size, sum(each.file_size for each in members))
    return json.loads(_member(archive, _MANIFEST))


def read_arrays(node: Any, archive: zipfile.ZipFile) -> Any:
    """A part of the manifest, with its arrays in place."""
    return _unpack(node, archive, set(archive.namelist()), 0)


def _check_size(manifest: int, total: int) -> None:
    if manifest > MOST_MANIFEST_BYTES or total > MOST_BYTES:
        raise ValueError(
            f"it unpacks to more than {MOST_BYTES >> 30} GiB,"
            f" or its manifest to more than {MOST_MANIFEST_BYTES >> 20} MiB"
        )


def _check_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise ValueError(f"it is nested more than {MOST_DEPTH} levels deep")


def _pack(node: Any, arrays: dict[str, Any], depth: int) -> Any:
    _check_depth(depth)
    if isinstance(node, np.ndarray) and node.dtype.kind in _NUMERIC:
        arrays[name := f"{len(arrays)}.npy"] = np.asarray(node, order="C")
        return {_ARRAY: name}
    if isinstance(node, dict) and all(isinstance(key, str) for key in node):
        return {key: _pack(value, arrays, depth + 1) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return [_pack(value, arrays, depth + 1) for value in node]
    if isinstance(node, np.generic):
        node = node.item()
    if node is None or isinstance(node, str | int | float):
        return node
    raise ValueError(f"it holds a {type(node).__name__} that is not JSON or a numeric array")


def _unpack(node: Any, archive: zipfile.ZipFile, unread: set[str], depth: int) -> Any:
    _check_depth(depth)
    if isinstance(node, list):
        return [_unpack(value, archive, unread, depth + 1) for value in node]
    if not isinstance(node, dict):
        return node
    if list(node) != [_ARRAY]:
        return {key: _unpack(value, archive, unread, depth + 1) for key, value in node.items()}
    # Reading a member twice would get round the cap on size.
    unread.remove(node[_ARRAY])
    content = _member(archive, node[_ARRAY])
    header = io.BytesIO(content)
    np.lib.format.read_magic(header)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(header)
    data = bytearray(header.read())
    if dtype.kind not in _NUMERIC or math.prod(shape) * dtype.itemsize != len(data):
        raise ValueError(f"{node[_ARRAY]} is not the array that it claims to be")
    return np.frombuffer(data, dtype).reshape(shape, order="F" if by_column else "C")


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        # Without a size, zipfile would unpack all there is before it cut that to the stated size.
        return member.read(archive.getinfo(name).file_size + 1)
