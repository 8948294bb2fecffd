"""What the tests of the readers share."""

from pathlib import Path

from mathcite import parse
from mathcite.formulas.finding.delimited import delimited
from mathcite.sources.documents import Note, Unreadable
from mathcite.sources.reader import read_all

SAMPLES = Path(__file__).parent / "samples"


def read(path, problems=None, recognise=False):
    """With no list to put them in, a problem is raised."""
    found = [] if problems is None else problems
    documents = [document for _, document in read_all(path, found.append, recognise)]
    if problems is None and (failures := [each for each in found if not isinstance(each, Note)]):
        raise Unreadable(str(failures[0]))
    return documents


def written(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def outline(document):
    return [(passage.line, passage.kind, passage.heading) for passage in document.passages]


def passages(documents):
    return [passage for document in documents for passage in document.passages]


def texts(documents):
    return [passage.text for passage in passages(documents)]


def said(documents):
    return [(p.text, p.line, p.page, p.seconds, p.kind, p.heading, p.number) for p in passages(documents)]


def trees(*latex):
    return [parse(each, tex=True).slt for each in latex]


def formulas(documents):
    """As layout trees, so that how they are spelt doesn't matter."""
    return trees(*(span.source for text in texts(documents) for span in delimited(text)))
