"""What is hostile or huge is refused by name, in a process that has little memory to spare."""

import gzip
import io
import subprocess
import sys
import tarfile
import zipfile

import py7zr
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reading import read, texts, written

from mathcite import MathciteError

LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
CAPPED = (
    "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29));"
    "from mathcite.ui.cli import main; sys.exit(main(sys.argv[1:]))"
)


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a.md", "w") as member:
        for _ in range(140):
            member.write(bytes(2**20))


def seven_zipped(path):
    with py7zr.SevenZipFile(path, "w", filters=[{"id": py7zr.FILTER_ZSTD}]) as archive:
        archive.writestr(bytes(140 * 2**20), "a.md")


def tarred(path):
    member = tarfile.TarInfo("a.md")
    member.size = 2**32
    path.write_bytes(gzip.compress(member.tobuf() + bytes(2**16)))


def sparse(size):
    def make(path):
        with path.open("wb") as file:
            file.truncate(size)

    return make


def holding(text):
    return lambda path: path.write_text(text)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.zip", zipped, "unpacks to more than"),
        ("a.docx", zipped, "unpacks to more than"),
        ("a.epub", zipped, "unpacks to more than"),
        ("a.7z", seven_zipped, "unpacks to more than"),
        ("a.tar.gz", tarred, "unpacks to more than"),
        (
            "a.jsonl.gz",
            lambda path: path.write_bytes(gzip.compress((b" " * 2**20 + b"\n") * 140)),
            "100 times its size",
        ),
        ("a.ptx", holding(f'<!DOCTYPE p [<!ENTITY e0 "ha">{LAUGHS}]><section>&e12;</section>'), "entities expand"),
        (
            "Posts.xml",
            holding(f'<!DOCTYPE p [<!ENTITY e0 "ha">{LAUGHS}]><posts><row Body="&e12;"/></posts>'),
            "entities expand",
        ),
        ("a.tex", holding(r"\def\a{\a\a}\a"), r"\a expands without end"),
        ("a.md", holding(r"$\def\a{\a\a}\a$"), r"\a expands without end"),
        ("a.html", holding("<div>" * 5000), "nested"),
        ("a.md", sparse(2**33), "larger than 50 MiB"),
        ("a.pdf", sparse(2**33), "larger than 500 MiB"),
        ("a.png", lambda path: Image.new("1", (12_000, 12_000)).save(path), "pixels"),
    ],
)
def test_a_refusal_under_a_memory_cap(tmp_path, name, make, cause):
    make(tmp_path / name)
    command = [sys.executable, "-c", CAPPED, "show", tmp_path / name]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, env={"OPENBLAS_NUM_THREADS": "1"})
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert name in done.stderr
    assert cause in done.stderr


def test_no_xml_entity_reads_another_file(tmp_path):
    secret = written(tmp_path, "secret.txt", "Private.")
    path = written(tmp_path, "a.ptx", f'<!DOCTYPE p [<!ENTITY e SYSTEM "{secret}">]><section><p>A &e;</p></section>')
    problems = []
    assert "Private" not in "".join(texts(read(path, problems)))
    assert len(problems) == 1


def test_no_archive_entry_leaves_its_folder(tmp_path):
    secret = written(tmp_path, "secret.md", "Private.")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        link, plain = tarfile.TarInfo("link.md"), tarfile.TarInfo("plain.md")
        link.type, link.linkname, plain.size = tarfile.SYMTYPE, str(secret), 7
        archive.addfile(link)
        archive.addfile(plain, io.BytesIO(b"Public."))
    assert texts(read(tmp_path / "a.tar")) == ["Public."]
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../secret.md", "Overwritten.")
    with pytest.raises(MathciteError, match="leads outside"):
        read(tmp_path / "a.zip")


PIECES = {
    "a.tex": r"\begin{theorem} \end{theorem} \begin{align} \end{align} \begin{enumerate}[a)] \end{enumerate} \item "
    r"\section \label{a} \ref{a} \eqref \cite[ \begin{frame} \documentclass{beamer} \begin{document} \ensuremath "
    r"\verb| \caption \newenvironment{a} \def\a \a \\ \tag \appendix \input{a} { } [ ] $ $$ % & x",
    "a.md": "# ## ::: :::{#thm-a} ``` ```ad-note > >[!theorem] !!! title: :label: [[ ]] [a](b) @thm-a {#eq-a} $ $$ "
    "\\label{a} <div </div> 1. **Theorem.** Exercises --- x \ue000 \ue006 &#xe000;",
    "a.html": '<p> <h1> </h1> <b> <sup> </sup> <i>x</i> <math> <mfrac> </math> <ol> <li> <table><tr><td> <a|href="#a"> '
    '<pre> <div|class="theorem"> <span|class="katex"> <table|class="ltx_eqn_table"> </div> <!-- --> $ \\( \\) ` x '
    "&#xe001; &#0;",
    "a.wiki": "{{math| {{sfrac}} {{sfrac|1 }} [[ [[File:a| ]] | '' ''' == : * <math> </math> <ref> </ref> <sup> "
    "{| |- |} x",
}


@pytest.mark.parametrize("name", PIECES)
@settings(max_examples=150)
@given(data=st.data())
def test_any_jumble_is_read_or_refused_and_leaves_no_mark(tmp_path, name, data):
    pieces = [piece.replace("|", " ") if name == "a.html" else piece for piece in PIECES[name].split(" ")]
    text = "".join(data.draw(st.lists(st.sampled_from([*pieces, " ", "\n", "\n\n"]), max_size=30)))
    for document in read(written(tmp_path, name, text), []):
        for passage in document.passages:
            assert not {*map(chr, range(0xE000, 0xE008)), "\v"} & set(passage.text + passage.heading + document.title)
            assert 1 <= passage.line <= text.count("\n") + 1


@pytest.mark.parametrize(
    ("name", "paragraph", "heading"),
    [
        (
            "a.tex",
            "\\begin{theorem}\\label{a}\n%% note\nWORD \\cite[\n2]{b} \\[x\n\\]\\end{theorem}",
            "\\section{A\nB}",
        ),
        ("a.md", "> [!note] A\n> WORD [a\n> b](c)\n> $$x\n> $$\n", "A\n==="),
        (
            "a.html",
            '<div class="proof"><p\nid="a">WORD\n<math>\n<mi>x</mi>\n</math><script>\n</script></p></div>',
            "<h2>A\n</h2>",
        ),
        ("a.wiki", "== B ==\nWORD{{cite|\na}}<ref>\n</ref><math>x\n</math>\n{|\n|a\n|}\n", "<!--\n-->"),
    ],
)
@settings(max_examples=25)
@given(gaps=st.lists(st.tuples(st.integers(1, 4), st.booleans()), min_size=1, max_size=8))
def test_a_passages_line_is_where_its_first_word_is(tmp_path, name, paragraph, heading, gaps):
    parts = [
        "\n" * gap + (heading + "\n") * is_headed + paragraph.replace("WORD", f"word{n}")
        for n, (gap, is_headed) in enumerate(gaps)
    ]
    lines = "".join(parts).split("\n")
    (document,) = read(written(tmp_path, name, "".join(parts)))
    assert [passage.text.split()[0][:5] in lines[passage.line - 1] for passage in document.passages] == [True] * len(
        gaps
    )
