"""A LaTeX file as a document: title, sections, slides, theorems and proofs."""

import re
from collections.abc import Iterator
from pathlib import Path

from mathcite.sources.documents import KIND_BY_NAME, Document, Kind, Role, count_lines, keep_lines
from mathcite.sources.draft import Draft
from mathcite.sources.files.opening import read_text
from mathcite.sources.files.tree import Job, Tree
from mathcite.sources.latex import inputs
from mathcite.sources.latex.counters import LEVELS, Counters
from mathcite.sources.latex.project import Project, project_of
from mathcite.sources.latex.prose import to_markdown
from mathcite.sources.latex.source import argument, cleaned, with_listings
from mathcite.sources.leads import Lead, titled
from mathcite.sources.marks import MARK, mark, take_marks
from mathcite.sources.masking import Masks

_STRUCTURE = re.compile(
    rf"(?P<marks>(?:{MARK}){{0,3}})\\(?:(?P<level>{'|'.join(LEVELS)}|frametitle|frame)\b\*?"
    r"|(?P<edge>begin|end)\s*\{(?P<environment>[\w-]+\*?)\})"
)
_PICTURE = re.compile(
    r"\\begin\{(tikzpicture|pspicture|picture|xy|tikzcd|asy|circuitikz|forest)\*?\}.*?(?:\\end\{\1\*?\}|\Z)", re.DOTALL
)
_ENSURED = re.compile(r"\\ensuremath(?![a-zA-Z])")
_SLIDE, _BLOCKS = len(LEVELS), ("block", "alertblock", "exampleblock")
_PLANETMATH_KINDS = {"Theorem": Kind.THEOREM, "Corollary": Kind.THEOREM, "Result": Kind.THEOREM, "Proof": Kind.PROOF,
                     "Derivation": Kind.PROOF, "Definition": Kind.DEFINITION, "Example": Kind.EXAMPLE}  # fmt: skip


def parts(tree: Tree, path: Path) -> list[Path]:
    return list(inputs.outline(tree, path, inputs.source_of(tree, path)).parts)


def needs(tree: Tree, path: Path) -> list[Path]:
    """Any file of a document can change the numbers in the others."""
    outlines = filter(None, (inputs.owner(tree, path), inputs.nearest_main(tree, path)))
    is_whole = (own := inputs.owner(tree, path)) and own.preamble
    return [
        other
        for outline in (
            [own] if own and is_whole else outlines if own or "\\begin{document}" not in tree.text(path) else ()
        )
        for other in (*outline.parts, *outline.loaded, *outline.externals.values())
    ]


def read(job: Job) -> Iterator[Document]:
    source, project = cleaned(read_text(job.path)), project_of(job.tree, job.path)
    for path, line, message, loses_text in dict.fromkeys(project.outline.faults):
        if path == job.path:
            (job.problem if loses_text else job.note)(message, line)
    if job.path not in project.outline.parts:
        return  # it is part of a preamble
    own = source.preamble + source.body
    masks = Masks()

    def finished(latex: str) -> str:
        return with_listings(masks.restore(to_markdown(latex)))

    def values(command: str, text: str = own) -> list[str]:
        fields = (argument(text, found.end())[0] for found in re.finditer(rf"\\{command}\b", text))
        prose = (finished(_masked(project.macros.expand(field), masks)) for field in fields)
        return [line for each in prose if (line := " ".join(each.split()))]

    whole = project.outline.preamble
    title = next(
        iter(values("pmtitle") + values("title") + values("chapter")[:1] or values("title", whole)), job.path.stem
    )
    usual = _PLANETMATH_KINDS.get("".join(values("pmtype")), Kind.TEXT)
    is_sheet = r"\pmtitle" not in own and (
        titled(title).kind == Kind.EXERCISE or project.counters.document_class == "exam"
    )
    draft = Draft(masks, finished, Kind.EXERCISE if is_sheet else usual)
    entry = values("pmcanonicalname")
    draft.mark(Role.LABEL, "".join(entry[:1]))
    _outline(
        _masked(_without_pictures(project, job, source.first_line), masks), source.first_line, draft, project.counters
    )
    authors = "".join((values("author") or values("author", whole))[:1]).split(", ")
    credit = f"{authors[0]} and others" if len(authors) > 4 else ", ".join(authors)
    document = Document(title, draft.passages(), credit=credit or None)
    if entry:
        document.url = f"https://planetmath.org/{entry[0].lower()}"
        document.credit = ", ".join([*values("pmauthor"), "PlanetMath", "CC BY-SA 3.0"])
        document.tags = values("pmsynonym") + values("pmdefines")
    yield document


def _without_pictures(project: Project, job: Job, line: int) -> str:
    body, counted = project.body(job.path), 0

    def left_out(found: re.Match[str]) -> str:
        nonlocal line, counted
        line, counted = line + count_lines(body[counted : found.start()]), found.start()
        job.note(f"a drawing ({found[1]}) was left out", line)
        return keep_lines("", found[0])

    return _PICTURE.sub(left_out, body)


def _masked(latex: str, masks: Masks) -> str:
    masked, pieces, at = masks.mask(latex, tex=True), [], 0
    for found in _ENSURED.finditer(masked):
        if found.start() >= at:
            formula, end = argument(masked, found.end())
            pieces += [masked[at : found.start()], keep_lines(masks.formula(formula), masked[found.start() : end])]
            at = end
    return "".join(pieces) + masked[at:]


def _outline(body: str, line: int, draft: Draft, counters: Counters) -> None:
    at, slide = 0, ""
    for found in _STRUCTURE.finditer(body):
        level, environment = found["level"], found["environment"] or ""
        kind = Kind.TEXT if environment in _BLOCKS else counters.kind(environment)
        is_slide = "frame" in (level, environment) and counters.document_class == "beamer"
        if found.start() < at or not (kind or is_slide or level not in (None, "frame")):
            continue
        marks = found["marks"] if found["edge"] != "end" else ""
        draft.add(mark("line", line) + body[at : found.start()] + found["marks"].removesuffix(marks))
        number = "".join([value for _, what, value in take_marks(marks)[1] if what == Role.NUMBER][-1:])
        end = found.end()
        if is_slide:
            title, end = argument(body, end) if found["edge"] == "begin" else ("", end)
            slide = number
            draft.heading(_SLIDE, title, Lead(Kind.TEXT, number=slide))
        elif level:
            title, end = argument(body, end)
            title = re.sub(r"\\(?:footnote|thanks)\b.*", "", title, flags=re.DOTALL)
            plain = draft.one_line(title).lower().strip(" .:")
            named = Kind.PROOF if plain.startswith("proof of") else KIND_BY_NAME.get(plain, Kind.TEXT)
            lead = titled(plain) if re.fullmatch(r"(problem|exercise|question) \S+", plain) else Lead(named)
            lead = lead._replace(number=slide) if level == "frametitle" else lead
            draft.heading(_SLIDE if level == "frametitle" else LEVELS.index(level), title, lead)
        elif kind and found["edge"] == "begin":
            name, end = argument(body, end, optional=environment not in _BLOCKS)
            name = "" if re.fullmatch(r"[\d.]+ ?(?:in|cm|mm|pt|em)", name) else name  # room for an answer
            draft.open(
                KIND_BY_NAME.get(name.lower().partition(" ")[0], kind) if kind == Kind.TEXT else kind, name, number
            )
        else:
            draft.close()
        draft.add(marks)
        line, at = line + count_lines(body[at:end]), end
    draft.add(mark("line", line) + body[at:])
