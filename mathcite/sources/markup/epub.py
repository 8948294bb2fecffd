"""An EPUB book: each file of its spine is a document."""

import posixpath
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from mathcite.sources.documents import Document, Unreadable
from mathcite.sources.files.archives import checked_zip
from mathcite.sources.files.opening import DAMAGED, MAX_TEXT_BYTES, decoded, parse_xml
from mathcite.sources.files.tree import Job
from mathcite.sources.markup import html


def _member(book: zipfile.ZipFile, name: str) -> bytes:
    try:
        if book.getinfo(name).file_size > MAX_TEXT_BYTES:
            raise Unreadable(f"{name} in it is larger than {MAX_TEXT_BYTES >> 20} MiB")
        return book.read(name)
    except KeyError:
        raise Unreadable(f"it is not a whole EPUB: {name} is missing") from None
    except (*DAMAGED, RuntimeError) as error:
        raise Unreadable(f"it can't be unpacked ({error})") from None


def read(job: Job) -> Iterator[Document]:
    with checked_zip(job.path) as book:
        rootfile = parse_xml(_member(book, "META-INF/container.xml")).find(".//{*}rootfile")
        location = "" if rootfile is None else rootfile.get("full-path", "")
        package = parse_xml(_member(book, location or "its package file"))
        title, author, rights = (
            package.findtext(f".//{{*}}{name}", "").strip() for name in ("title", "creator", "rights")
        )
        items = {item.get("id"): item for item in package.iterfind(".//{*}manifest/{*}item")}
        locked = _member(book, "META-INF/encryption.xml") if "META-INF/encryption.xml" in book.namelist() else b""
        for identifier in dict.fromkeys(entry.get("idref") for entry in package.iterfind(".//{*}itemref")):
            item = items.get(identifier)
            if item is None or "nav" in item.get("properties", "").split():
                continue
            name = posixpath.normpath(posixpath.join(posixpath.dirname(location), unquote(item.get("href", ""))))
            if name.encode() in locked:
                raise Unreadable("it is locked with DRM")
            chapter = replace(job, name=f"{job.name}/{name}")
            try:
                document = html.page(decoded(_member(book, name), is_markup=True), "", chapter)
            except Unreadable as error:
                chapter.problem(str(error))
                continue
            document.title = ": ".join(dict.fromkeys(filter(None, (title, document.title)))) or job.path.stem
            document.member, document.credit = name, ", ".join(filter(None, (author, rights))) or None
            yield document
