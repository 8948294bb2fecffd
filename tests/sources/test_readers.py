import json
import tarfile
import zipfile

import pytest
from reading import outline, read, said, written

from mathcite import MathciteError
from mathcite.sources.documents import Passage, Unreadable
from mathcite.sources.passages import split


def test_markdown(notes):
    (document,) = read(notes / "sums.md")
    assert (document.title, document.credit, document.url) == ("Sums", "Sample notes", "https://example.org/sums")
    assert outline(document)[:3] == [
        (9, "theorem", "Sum of cubes"),
        (12, "proof", "Sum of cubes"),
        (16, "theorem", "Geometric series"),
    ]


def test_markdown_markup(tmp_path):
    text = (
        "# Title\n\nSee [this](/a) and [[Note|that]], <b>bold</b>, for $4.\n\n```\n# "
        "not a heading $x$\n```\n\nPart\n----\n$a_1*b_2*c$\n"
    )
    (document,) = read(written(tmp_path, "a.md", text))
    assert document.title == "Title"
    assert [passage.text for passage in document.passages] == [
        "See this and that, **bold**, for \\$4.\n\n```\n# not a heading $x$\n```",
        "$a_1*b_2*c$",
    ]
    assert outline(document)[1] == (11, "text", "Part")


def test_obsidian(tmp_path):
    written(tmp_path, "preamble.sty", r"\newcommand{\l}{\left}\newcommand{\r}{\right}")
    text = (
        "Created: today\nTags: #algebra\n\n``` ad-Theorem\ntitle: Theorem (Rolle).\n\nSo "
        "$f\\l(a\\r)=0$.\n```\n\n> [!example] One\n> Take $x$.\n"
    )
    (document,) = read(written(tmp_path, "a.md", text))
    assert outline(document) == [(1, "metadata", ""), (7, "theorem", "Rolle"), (11, "example", "One")]
    assert document.passages[1].text == r"So $f\left(a\right)=0$."


def test_latex(notes):
    (document,) = read(notes / "spaces.tex")
    assert document.title == "Inner product spaces"
    heading = "Inequalities › Cauchy–Schwarz"
    assert outline(document) == [(10, "theorem", heading), (16, "proof", heading), (22, "definition", "Orthogonality")]
    assert r"$$|\langle x, y \rangle|^2 \le" in document.passages[0].text
    assert "label" not in document.passages[0].text
    assert "author" not in document.passages[1].text
    assert document.passages[2].text == "Two vectors are *orthogonal* when their inner product is zero."


def test_latex_prose(tmp_path):
    text = (
        "G\\\"odel's ``50\\%'' \\index{a\nb}\\href{http://a.b/c%20d}{link} \\$3\n\\begin{verbatim}\n"
        "$ 100% raw\n\\end{verbatim}\n\n\\section{B}\nLast."
    )
    (document,) = read(written(tmp_path, "a.tex", text))
    assert document.passages[0].text == "Gödel's “50%” link \\$3\n```\n$ 100% raw\n```"
    assert outline(document)[1] == (8, "text", "B")


def test_a_chapter_takes_its_main_files_macros_and_nothing_from_outside(tmp_path):
    book = tmp_path / "book"
    book.mkdir()
    written(tmp_path, "secret.tex", r"\newcommand{\s}{leaked}")
    written(
        book,
        "main.tex",
        r"\documentclass{book}\input{../secret}\input{main}\newcommand{\N}{M}\begin{document}\input{one}\end{document}",
    )
    written(book, "one.tex", r"Here $\N \s$.")
    problems = []
    assert [passage.text for document in read(book, problems) for passage in document.passages] == [r"Here $M \s$."]
    assert [("outside" in each.message, "cyclic" in each.message) for each in problems] == [
        (True, False),
        (False, True),
    ]


def test_a_macro_without_end_is_named(tmp_path):
    with pytest.raises(Unreadable, match=r"\\a expands without end"):
        read(written(tmp_path, "a.tex", r"\def\a{x\a}\a"))


def test_plain_text_has_its_typed_formulas_found(notes):
    (document,) = read(notes / "primes.txt")
    assert document.passages[0].text.endswith("has $a^{2} + b^{2} = c^{2}$.")


def test_records_and_threads(notes):
    question, answer, record = read(notes / "threads.jsonl")
    assert [(d.record_id, d.passages[0].kind, d.passages[0].line) for d in (question, answer, record)] == [
        ("q1", "question", 1), ("a1", "answer", 1), ("7", "text", 2),
    ]  # fmt: skip
    assert (answer.url, answer.title, answer.tags) == (question.url, question.title, ["series"])
    assert "go to zero" in answer.question


def test_a_bad_record_is_reported_and_the_rest_are_read(tmp_path):
    lines = [
        '{"id": 1, "text": "a"}',
        "{oops",
        "[1]",
        '{"text": "b"}',
        '{"id": 1, "text": "c"}',
        "",
        json.dumps({"id": 2, "text": "\ud800"}),
        '{"id": 3, "text": "d"}',
    ]
    problems = []
    documents = read(written(tmp_path, "a.jsonl", "\n".join(lines)), problems)
    assert [document.record_id for document in documents] == ["1", "3"]
    assert [problem.line for problem in problems] == [2, 3, 4, 5, 7]


@pytest.mark.parametrize("name", ["sums.md", "spaces.tex", "primes.txt", "threads.jsonl"])
def test_files_as_windows_saves_them(notes, tmp_path, name):
    saved = tmp_path / name.upper()
    saved.write_bytes(b"\xef\xbb\xbf" + (notes / name).read_bytes().replace(b"\n", b"\r\n"))
    assert said(read(saved)) == said(read(notes / name))
    saved.write_bytes((notes / name).read_text(encoding="utf-8").encode("utf-16"))
    assert said(read(saved)) == said(read(notes / name))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16-le"])
def test_other_encodings_are_refused_by_name(tmp_path, encoding):
    (tmp_path / "a.md").write_bytes("Gödel".encode(encoding))
    with pytest.raises(Unreadable, match="not UTF-8"):
        read(tmp_path / "a.md")


def test_archives(notes, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(notes / "sums.md", "sums.md")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(notes / "sums.md", "sums.md")
    assert said(read(tmp_path / "a.zip")) == said(read(tmp_path / "a.tar.gz")) == said(read(notes / "sums.md"))
    with tarfile.open(tmp_path / "out.tar", "w") as archive:
        archive.add(notes / "sums.md", "../escaped.md")
    for bad in (tmp_path / "out.tar", written(tmp_path, "bad.zip", "not an archive")):
        with pytest.raises(MathciteError, match="can't be unpacked"):
            read(bad)


@pytest.mark.parametrize("name", ["a.zip", "a.tar.zst"])
def test_archives_packed_with_zstandard(notes, tmp_path, name):
    path = tmp_path / name
    if name == "a.zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
            archive.write(notes / "sums.md", "sums.md")
    else:
        with tarfile.open(path, "w:zst") as archive:
            archive.add(notes / "sums.md", "sums.md")
    assert said(read(path)) == said(read(notes / "sums.md"))
    whole = path.read_bytes()
    path.write_bytes(whole[:44] + b"\xff" * 40 + whole[84:])
    with pytest.raises(MathciteError, match="can't be unpacked"):
        read(path)


def test_a_link_out_of_the_folder_is_reported_and_not_read(notes, tmp_path):
    (notes / "link.md").symlink_to(written(tmp_path, "private.md", "private"))
    problems = []
    assert not any("private" in passage.text for document in read(notes, problems) for passage in document.passages)
    assert "outside the folder" in problems[0].message


def test_a_display_stays_whole_with_its_line_breaks():
    display = "$$\n\\begin{aligned}\n(p+3)^2-(p-3)^2 &= (p^2+6p+9)-(p^2-6p+9) \\\\\n&= 12p\n\\end{aligned}\n$$"
    text = (
        f"Square each bracket, and take one from the other.\n{display}\nSo twelve "
        f"divides it. That is what we wanted to show here."
    )
    passages = split([Passage(text, 1)], limit=60)
    assert len(passages) > 1
    assert sum(display in passage.text for passage in passages) == 1


def test_long_text_is_cut_to_size_and_none_is_lost():
    text = "\n".join(f"Sentence {n} has $x_{{{n}}} = a. B$ in it." for n in range(300))
    passages = split([Passage(text, 1)])
    assert max(len(passage.text) for passage in passages) < 1400
    assert "\n".join(passage.text for passage in passages) == text
    assert all(passage.text.startswith(f"Sentence {passage.line - 1} ") for passage in passages)
