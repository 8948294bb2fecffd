"""A file as bytes, text, lines or XML, within the limits, or else the reason why not."""

import io
import re
import tarfile
import zipfile
from collections.abc import Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from lxml import etree
from w3lib.encoding import html_body_declared_encoding, read_bom

from mathcite.sources.documents import Unreadable
from mathcite.sources.marks import unreserved

MAX_TEXT_BYTES = 50 * 2**20  # streamed formats have this limit on each record
MAX_BINARY_BYTES = 500 * 2**20
DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, tarfile.TarError, zipfile.BadZipFile)
_NOT_UTF8 = "it is not UTF-8 text; save it as UTF-8"
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".zst": zstd.open}
# libxml2 itself refuses entities that multiply, and nesting deeper than 256.
_XML_OPTIONS: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "remove_pis": True}
_BLANK_START = re.compile(rb"\s*+(?=<\?xml)")

Element = etree._Element


def most_unpacked(packed_bytes: int) -> int:
    """Text shrinks about tenfold, and a bomb a thousandfold."""
    return min(64 * 2**30, max(128 * 2**20, 100 * packed_bytes))


class _Bounded(io.RawIOBase):
    def __init__(self, stream: IO[bytes], limit: int) -> None:
        self._stream, self._left = stream, limit

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._left -= len(data)
        if self._left < 0:
            raise Unreadable("it unpacks to more than 100 times its size")
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    try:
        if path.exists() and not path.is_file():
            raise Unreadable("it is not an ordinary file")
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield (
                io.BufferedReader(_Bounded(file, most_unpacked(path.stat().st_size)))
                if path.suffix.lower() in _OPENERS
                else file
            )
    except UnicodeDecodeError:
        raise Unreadable(_NOT_UTF8) from None
    except etree.XMLSyntaxError as error:
        raise _bad_xml(error) from None
    except DAMAGED as error:
        raise Unreadable(str(getattr(error, "strerror", None) or error).lower()) from None


def read_bytes(path: Path, limit: int = MAX_BINARY_BYTES) -> bytes:
    with opened(path) as file:
        if (size := path.stat().st_size) > limit or len(
            data := file.read(limit + 1 if path.suffix.lower() in _OPENERS else size)
        ) > limit:
            raise Unreadable(f"it is larger than {limit >> 20} MiB")
        return data


def _checked(text: str) -> str:
    if "\0" in text:
        raise Unreadable(_NOT_UTF8)
    return unreserved(text.removeprefix("\ufeff").replace("\u00a0", " "))


def decoded(data: bytes, is_markup: bool = False) -> str:
    """UTF-8, unless a byte-order mark or the markup says otherwise."""
    encoding = read_bom(data)[0] or (is_markup and html_body_declared_encoding(data)) or "utf-8"
    try:
        return _checked(io.TextIOWrapper(io.BytesIO(data), encoding).read())
    except UnicodeDecodeError:
        raise Unreadable(_NOT_UTF8) from None


def read_text(path: Path, is_markup: bool = False) -> str:
    return decoded(read_bytes(path, MAX_TEXT_BYTES), is_markup)


def read_lines(path: Path) -> Iterator[str]:
    with opened(path) as file:
        lines = io.TextIOWrapper(file, read_bom(file.peek(4))[0] or "utf-8")
        while line := lines.readline(MAX_TEXT_BYTES + 1):
            if len(line) > MAX_TEXT_BYTES:
                raise Unreadable(f"one of its lines is larger than {MAX_TEXT_BYTES >> 20} MiB")
            yield _checked(line)


def _bad_xml(error: etree.XMLSyntaxError) -> Unreadable:
    message = str(error.msg).split(", line")[0].split(", see ")[0].split(", use ")[0].split(", try ")[0].strip()
    if re.search("encoding|UTF-8", message):
        return Unreadable(_NOT_UTF8)
    if re.search("amplification|entity reference loop", message):
        return Unreadable("its XML entities expand without end")
    return Unreadable(f"its XML can't be read at line {error.lineno}: {message}")


def parse_xml(data: bytes) -> Element:
    # Nothing may come before the declaration, so blank lines that do are moved after it.
    if (blank := _BLANK_START.match(data)) and blank[0]:
        data = data[blank.end() :].replace(b"?>", b"?>" + blank[0], 1)
    try:
        root: Element = etree.fromstring(data, etree.XMLParser(**_XML_OPTIONS))
        return root
    except etree.XMLSyntaxError as error:
        raise _bad_xml(error) from None


def read_xml(path: Path) -> Element:
    return parse_xml(read_bytes(path, MAX_TEXT_BYTES))


def _events(
    path: Path, event: Literal["start", "end"], tag: str | tuple[str, ...] | None
) -> Iterator[tuple[Element, int]]:
    with opened(path) as file:
        blank = _BLANK_START.match(file.peek(4096))
        skipped = file.read(blank.end() if blank else 0).count(b"\n")
        for _, element in etree.iterparse(file, events=(event,), tag=tag, recover=event == "start", **_XML_OPTIONS):
            yield element, skipped


def root_tag(path: Path) -> str:
    """Faults further on are for the file's reader to find."""
    return next((str(element.tag) for element, _ in _events(path, "start", None)), "")


def stream_xml(path: Path, tag: str | tuple[str, ...]) -> Iterator[tuple[Element, int]]:
    """Each such element under the root, which is then forgotten; and what to add to its `sourceline`."""
    for element, skipped in _events(path, "end", tag):
        yield element, skipped
        element.clear(keep_tail=True)
        while element.getprevious() is not None and (parent := element.getparent()) is not None:
            del parent[0]
