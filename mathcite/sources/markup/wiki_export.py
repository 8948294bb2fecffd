"""MediaWiki's XML exports, streamed: the last revision of each page."""

from collections.abc import Iterator
from urllib.parse import quote

from mathcite.errors import MathciteError
from mathcite.sources.documents import Document
from mathcite.sources.files.opening import stream_xml
from mathcite.sources.files.tree import Job
from mathcite.sources.markup import wiki

_MACHINERY = ("6", "8", "10", "14", "828")  # the namespaces of files, messages, templates, categories and modules


def read(job: Job) -> Iterator[Document]:
    site = base = ""
    for element, skipped_lines in stream_xml(job.path, ("{*}siteinfo", "{*}page")):
        if str(element.tag).endswith("siteinfo"):
            site, base = element.findtext("{*}sitename", ""), element.findtext("{*}base", "").rpartition("/")[0]
            continue
        title, texts = element.findtext("{*}title", ""), element.findall("{*}revision/{*}text")
        line = (texts[-1] if texts else element).sourceline + skipped_lines  # type: ignore[operator]
        text = (texts[-1].text if texts else "") or ""
        if element.find("{*}redirect") is not None or text[:9].upper() == "#REDIRECT":
            continue
        if element.findtext("{*}ns") in _MACHINERY:
            job.note("a page of the wiki's own machinery was skipped", line)
            continue
        try:
            passages = wiki.passages(text, line, job)
        except (MathciteError, RecursionError) as error:
            job.problem(f"{title}: {error}", line)
            continue
        url = f"{base}/{quote(title.replace(' ', '_'), safe=':/(),')}" if base else None
        yield Document(
            title, passages, title, url, "Wikipedia contributors, CC BY-SA" if "wikipedia.org" in base else site or None
        )
