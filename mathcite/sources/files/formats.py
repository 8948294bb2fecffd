"""Which reader a file is for, by its ending or, for XML, by its first element."""

from pathlib import Path

from mathcite.sources.files.opening import root_tag

PICTURES, VIDEO, XML = "pages.pictures", "pages.video", "xml"
# Each reader is a module of this package, which is imported when a file first needs it.
_ENDINGS = {
    "text.markdown": ".md .markdown .qmd .rmd .mdx",
    "text.notebook": ".ipynb",
    "text.plain_text": ".txt .text",
    "text.records": ".jsonl .ndjson .jsonl.gz",
    "text.subtitles": ".srt .vtt",
    "latex.structure": ".tex .ltx",
    "markup.html": ".html .htm .xhtml",
    "markup.epub": ".epub",
    "markup.word": ".docx",
    "markup.wiki": ".wiki .mediawiki .wikitext",
    "markup.pretext": ".ptx",
    "markup.cnxml": ".cnxml",
    "pages.pdf": ".pdf",
    PICTURES: ".png .jpg .jpeg .webp .bmp .tif .tiff",
    VIDEO: ".mp4 .mkv .webm .mov .avi .m4v",
    XML: ".xml .xml.gz .xml.bz2 .xml.zst",
}
FORMATS = {ending: reader for reader, endings in _ENDINGS.items() for ending in endings.split()}
_ROOTS = {
    "markup.wiki_export": "mediawiki",
    "markup.posts": "posts",
    "markup.html": "html",
    "markup.cnxml": "{http://cnx.rice.edu/cnxml}document",
    "markup.pretext": "pretext mathbook book article part chapter appendix section subsection subsubsection "
    "frontmatter backmatter preface introduction conclusion exercises exercise worksheet activity exploration "
    "investigation project example theorem definition reading-questions",
}
_BY_ROOT = {root: reader for reader, roots in _ROOTS.items() for root in roots.split()}

MACROS = (".sty", ".cls")  # read only for the files that use them


def format_of(name: str) -> str | None:
    return next((reader for ending, reader in FORMATS.items() if name.lower().endswith(ending)), None)


def xml_format(path: Path) -> str | None:
    tag = root_tag(path)
    # DocBook and others have a `book` too, in a namespace of their own.
    return _BY_ROOT.get(tag.rpartition("}")[2] if "mediawiki" in tag or "xhtml" in tag else tag)
