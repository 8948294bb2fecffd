"""MediaWiki's XML exports, streamed: the last revision of each article."""

from collections.abc import Iterator
from urllib.parse import quote

from mathcite.errors import MathciteError
from mathcite.sources.documents import Document
from mathcite.sources.files.opening import stream_xml
from mathcite.sources.files.tree import Job
from mathcite.sources.markup import wiki


def read(job: Job) -> Iterator[Document]:
    site = base = ""
    for element, skipped_lines in stream_xml(job.path, ("{*}siteinfo", "{*}page")):
        if str(element.tag).endswith("siteinfo"):
            site, base = element.findtext("{*}sitename", ""), element.findtext("{*}base", "").rpartition("/")[0]
            continue
        title, texts = element.findtext("{*}title", ""), element.findall("{*}revision/{*}text")
        line = (texts[-1] if texts else element).sourceline + skipped_lines  # type: ignore[operator]
        text = (texts[-1].text if texts else "") or ""
        space = element.findtext("{*}ns", "0")
        if element.find("{*}redirect") is not None or text[:9].upper() == "#REDIRECT":
            continue
        # Even namespaces from 100 are a wiki's own content, such as definitions; 828 is Lua.
        if space != "0" and not (space.isdecimal() and int(space) >= 100 and int(space) % 2 == 0 and space != "828"):
            job.note(f"{title} is not an article, and was skipped", line)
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
