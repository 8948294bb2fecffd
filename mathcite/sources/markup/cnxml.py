"""A CNXML module, numbered by the collection that orders the modules into a book."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mathcite.sources.documents import KIND_BY_NAME, UNKNOWN_REFERENCE, Document, Kind, Role, Unreadable
from mathcite.sources.files.opening import Element, read_xml
from mathcite.sources.files.tree import Job, Tree
from mathcite.sources.leads import Lead
from mathcite.sources.markup.styled import StyledDraft
from mathcite.sources.markup.walker import Walker, child, tag_of, text_of

_LIST_FORMS = {"lower-alpha": "a.", "upper-alpha": "A.", "lower-roman": "i.", "upper-roman": "I."}
_BLOCKS = frozenset("para figure caption table equation quote problem commentary statement glossary preformat".split())
_UNPRINTED = frozenset("metadata media label colspec".split())


@dataclass
class _Chapter:
    book: str = ""
    slug: str = ""
    licence: str = ""
    number: str = ""  # none outside the chapters
    collection: Path | None = None
    modules: list[Path] = field(default_factory=list)


def _chapters(tree: Tree) -> dict[Path, _Chapter]:
    """A module that several books share is numbered as in the first."""
    found: dict[Path, _Chapter] = {}
    for path in tree.named("collections", ".xml"):
        with suppress(Unreadable):
            root = read_xml(path)
            facts = [
                " ".join(root.findtext(f"{{*}}metadata/{{*}}{name}", "").split())
                for name in ("title", "slug", "license")
            ]
            groups = [each for each in root.iterfind(".//{*}subcollection") if each.find(".//{*}subcollection") is None]
            for number, group in [*((str(n), group) for n, group in enumerate(groups, 1)), ("", root)]:
                names = (
                    f"../modules/{each.get('document')}/index.cnxml" for each in group.iterfind("{*}content/{*}module")
                )
                modules = list(filter(None, (tree.find(path.parent, name) for name in names)))
                found = dict.fromkeys(modules, _Chapter(*facts, number, path, modules)) | found  # type: ignore[call-arg, arg-type]
    return found


def _word(element: Element) -> str:
    """What the element is counted as, if it is."""
    tag, classes = tag_of(element), element.get("class", "").split()
    if tag == "note" or tag == "rule":
        return next((name.title() for name in (*classes, element.get("type")) if name in ("theorem", "checkpoint")), "")
    if tag == "exercise":
        return "" if any(tag_of(above) in ("example", "note") for above in element.iterancestors()) else "Exercise"
    return tag.title() if "unnumbered" not in classes else ""


def _numbers(tree: Tree, first: Path) -> dict[tuple[str, str], str]:
    """By module and id, for the chapter that starts with this module."""
    chapter, counts = tree.once(_chapters)[first], Counter[str]()
    numbers = {}
    for path in chapter.modules if chapter.number else ():
        with suppress(Unreadable):
            for element in read_xml(path).iter(
                *(f"{{*}}{tag}" for tag in "note rule exercise example figure table equation".split())
            ):
                if word := _word(element):
                    counts[word] += 1
                    within = f"{chapter.number}." * (word != "Exercise")
                    numbers[path.parent.name, element.get("id", "")] = f"{word} {within}{counts[word]}"
    return numbers


def _numbers_around(tree: Tree, path: Path | None) -> dict[tuple[str, str], str]:
    chapters: dict[Path | None, _Chapter] = tree.once(_chapters)  # type: ignore[arg-type]
    first = (
        next((each for each in chapters[path].modules if chapters[each] is chapters[path]), None)
        if path in chapters
        else None
    )
    return tree.once(_numbers, first) if first else {}


def needs(tree: Tree, path: Path) -> list[Path]:
    chapter = tree.once(_chapters).get(path)
    return [chapter.collection, *chapter.modules] if chapter and chapter.collection else []


def read(job: Job) -> Iterator[Document]:
    root, chapter = read_xml(job.path), job.tree.once(_chapters).get(job.path, _Chapter())
    walker = _Module(StyledDraft(), job)
    heading = child(root, "title")
    title = walker.draft.one_line(walker.title(heading)) or job.path.parent.name
    if chapter.number:
        section = chapter.modules.index(job.path)  # the introduction is section 0
        walker.draft.mark(
            Role.NUMBER, f"Section {chapter.number}.{section}" if section else f"Chapter {chapter.number}"
        )
        words = [
            chapter.number,
            *[str(section)] * bool(section),
            *re.findall(r"\w+", re.sub("['’]", "", title.lower())),
        ]
        walker.draft.mark(Role.SECTION, f"{chapter.slug}/pages/{'-'.join(words)}")
    walker.draft.mark(Role.LABEL, f"@{job.path.parent.name}")
    walker.inside(root, [heading])
    yield Document(
        title, walker.draft.passages(), credit=", ".join(filter(None, (chapter.book, chapter.licence))) or None
    )


class _Module(Walker):
    job: Job

    def _number(self, identifier: str, module: str = "") -> str:
        path = self.job.tree.find(self.job.path.parent.parent, f"{module}/index.cnxml") if module else self.job.path
        return self.job.tree.once(_numbers_around, path).get((module or self.job.path.parent.name, identifier), "")

    def _name(self, element: Element) -> None:
        if number := self._number(element.get("id", "")):
            self.draft.mark(Role.NUMBER, number)
            self.draft.mark(Role.LABEL, f"@{self.job.path.parent.name}/{element.get('id')}")

    def enter(self, element: Element, tag: str) -> bool:
        draft = self.draft
        if tag == "math":
            return self.mathml(element, tag_of(element.getparent()) == "equation" or element.get("display") == "block")
        if tag in _UNPRINTED:
            return False
        title = child(element, "title")
        if tag == "section" and text_of(title).strip() != "Proof":
            depth = sum(tag_of(above) == "section" for above in element.iterancestors())
            draft.heading(
                depth, self.title(title) or "Exercises" * ("exercises" in element.get("class", "")), Lead(Kind.TEXT)
            )
            return self.block(element, [title])
        if kind := self._kind(element, tag, text_of(title).strip()):
            title = element.find("{*}exercise/{*}problem/{*}title") if tag == "example" and title is None else title
            name = self.title(child(element, "term") if tag == "definition" else title)
            if title is not None:
                title.clear(keep_tail=True)
            draft.open(
                kind,
                "" if name and draft.one_line(name).lower() in KIND_BY_NAME else name,
                self._number(element.get("id", "")),
            )
            self._name(element)
            self.inside(element)
            draft.close()
            return False
        if tag in _BLOCKS:
            if tag != "equation":
                draft.paragraph()
            self._name(element)
            return self.inside(element) if tag == "equation" else self.block(element)
        return self._inline(element, tag)

    @staticmethod
    def _kind(element: Element, tag: str, title: str) -> Kind | None:
        if tag in ("note", "rule"):
            names = (*element.get("class", "").split(), element.get("type", ""), title.partition(":")[0].lower())
            return next(
                (KIND_BY_NAME[name] for name in names if name in KIND_BY_NAME),
                Kind.THEOREM if "rule" in (*names, tag) else Kind.REMARK,
            )
        if tag == "exercise":
            return Kind.EXERCISE if _word(element) else None
        if tag == "solution" and any(tag_of(above) == "example" for above in element.iterancestors()):
            return None  # a worked example is one thing
        return (
            Kind.PROOF
            if tag == "section"
            else KIND_BY_NAME[tag]
            if tag in ("example", "solution", "proof", "definition")
            else None
        )

    def _inline(self, element: Element, tag: str) -> bool:
        if tag in ("emphasis", "term", "title"):
            self.emphasis(
                element, "**" if tag == "title" or (element.get("effect", "bold") == "bold" and tag != "term") else "*"
            )
            self.draft.write(
                " " * (tag == "title") + ": " * (tag == "term" and tag_of(element.getparent()) == "definition")
            )
            return True
        if tag == "list":
            is_counted = element.get("list-type") == "enumerated"
            return self.items(element, _LIST_FORMS.get(element.get("number-style", ""), "1.") * is_counted)
        if tag == "link" and not element.get("url"):
            module, target = element.get("document", ""), element.get("target-id", "")
            self.draft.mark(Role.LINK, f"@{module or self.job.path.parent.name}/{target}".rstrip("/"))
            if not (element.text or len(element)):
                self.draft.write(self._number(target, module) or UNKNOWN_REFERENCE)
        if tag == "code":
            self.draft.code(text_of(element))
            return False
        self.draft.write(" " * (tag == "newline"))
        handlers = {"item": self.item, "row": self.row, "footnote": self.aside, "solution": self.block}
        return self.script(element, tag) if tag in ("sup", "sub") else handlers.get(tag, self.inside)(element)
