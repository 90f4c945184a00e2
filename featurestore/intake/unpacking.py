"""Turns a packed or oddly encoded file into a plain one, in a private temporary folder."""

import codecs
import collections
import contextlib
import gzip
import logging
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

import charset_normalizer

from featurestore.errors import RoadriskError
from featurestore.intake import limits

log = logging.getLogger(__name__)

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030", "cp950"]
_TABLES = {".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls"}
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}


class Scratch:
    """A folder that is made when first needed, and removed with this object."""

    @cached_property
    def _folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="roadrisk-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def write(self, step: str, blocks: Iterable[bytes]) -> Path:
        path = self._folder / step
        with path.open("wb") as file:
            file.writelines(blocks)
        return path


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def unpacked(path: Path, name: str, scratch: Scratch) -> Path:
    """The table in a zip or gzip file or a pipe, or else the file itself."""
    if not path.is_file():
        with path.open("rb") as pipe:
            path = scratch.write("piped", _blocks(pipe, name, limits.FILE_BYTES))
    size = path.stat().st_size
    _check_size(name, size, limits.FILE_BYTES)
    most = min(limits.FILE_BYTES, max(limits.ALWAYS_UNPACKED_BYTES, size * limits.PACKING_RATIO))
    if first_bytes(path).startswith(b"\x1f\x8b"):
        with gzip.open(path) as file:
            path = scratch.write("gunzipped", _blocks(file, name, most))  # type: ignore[arg-type]
    if _is_zip(path) and not _is_workbook(path):
        with zipfile.ZipFile(path) as archive:
            member = _only_table(archive, name)
            _check_size(name, member.file_size, most)
            with archive.open(member) as file:
                path = scratch.write("unzipped", _blocks(file, name, most))
    if _is_zip(path):
        with zipfile.ZipFile(path) as archive:
            total = sum(part.file_size for part in archive.infolist())
        _check_size(name, total, min(most, limits.WORKBOOK_BYTES))
    return path


def _is_zip(path: Path) -> bool:
    return first_bytes(path).startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def _only_table(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    files = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    tables = [m for m in files if PurePosixPath(m.filename).suffix.lower() in _TABLES] or files
    if len(tables) != 1:
        listed = ", ".join(member.filename for member in tables[:10]) or "no file"
        raise RoadriskError(f"{name} holds {listed}. Unpack it, and give one table at a time.")
    if tables[0].flag_bits & 1:
        raise RoadriskError(f"{name} needs a password. Unpack it first.")
    return tables[0]


def _blocks(file: IO[bytes], name: str, most: int) -> Iterator[bytes]:
    size = 0
    while block := file.read(limits.MEGABYTE):
        size += len(block)
        _check_size(name, size, most)
        yield block


def _check_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise RoadriskError(
            f"{name} holds more than the limit of {most // limits.MEGABYTE:,} MB for a file like "
            "it. If it is a table, unpack it or split it, and load the parts."
        )


def as_utf8(path: Path, name: str, scratch: Scratch) -> Path:
    def decoded(encoding: str) -> Iterator[str]:
        with path.open("rb") as file:
            yield from codecs.iterdecode(_blocks(file, name, limits.FILE_BYTES), encoding)

    with contextlib.suppress(UnicodeDecodeError):
        collections.deque(decoded("utf_8"), maxlen=0)
        return path
    sample = _first_beyond_ascii(path)
    found = charset_normalizer.from_bytes(
        sample, steps=1, chunk_size=len(sample), threshold=1, cp_isolation=_ENCODINGS
    ).best()
    if found:
        log.info("Reading %s as %s text.", name, found.encoding.replace("_", "-"))
        with contextlib.suppress(UnicodeDecodeError):
            return scratch.write("recoded", map(str.encode, decoded(found.encoding)))
    raise RoadriskError(
        f"{name} is not a table in one of UTF-8, UTF-16, Windows-1252, GB18030 and Big5 "
        "throughout. Save it again as UTF-8 CSV, xlsx, JSON Lines or Parquet."
    )


def _first_beyond_ascii(path: Path) -> bytes:
    """Whole lines, however late they come."""
    with path.open("rb") as file:
        while (lines := file.read(32_000) + file.readline(limits.ROW_BYTES)) and lines.isascii():
            pass
    # UTF-16 takes two bytes for a line end.
    return lines[: len(lines) // 2 * 2] if lines.endswith(b"\n") else lines
