import io
import sqlite3
import tarfile
from pathlib import Path

import pypdfium2
import pytest
from reading import SAMPLES, written

from mathcite import Library, MathciteError
from mathcite.retrievers.storage.schema import FORMAT

START = r"\documentclass{article}\newtheorem{lemma}{Lemma}\begin{document}"


def names(library, collection):
    return [Path(holding.name).name for holding in library.holdings(collection)]


def test_a_main_files_parts_come_go_and_are_renumbered_with_it(empty, tmp_path):
    main = written(tmp_path, "book/main.tex", START + r"\input{a}\input{b}")
    written(tmp_path, "book/a.tex", r"\begin{lemma}Apples.\end{lemma}")
    written(tmp_path, "book/b.tex", r"\begin{lemma}Bananas.\end{lemma}")
    assert empty.add(main, vectors=False).documents == 3
    assert empty.add(main.parent, vectors=False).unchanged_files == 3
    assert empty.search("bananas")[0].location.number == "Lemma 2"
    main.write_text(START + r"\input{b}")
    assert empty.add(main, vectors=False).removed_files == 1
    assert empty.search("bananas")[0].location.number == "Lemma 1"
    assert (empty.remove(main), empty.holdings()) == (2, [])


def test_the_account_says_where_each_thing_is(empty, tmp_path):
    written(tmp_path, "notes/a.md", "Fine $x$.\n\n# B\n\nBad $\\left( x$.\n\n# C\n\nOdd $\\mine + 1$.")
    written(tmp_path, "notes/b.csv", "")
    report = empty.add(tmp_path / "notes", vectors=False)
    assert (report.formulas, report.unread_formulas, report.problems) == (3, 1, [])
    assert [str(note).removeprefix(f"{tmp_path}/notes/") for note in report.notes] == [
        r"a.md:5: this can't be parsed: \left( x",
        r"a.md:9: the command \mine is not understood",
        "b.csv: a format that has no reader",
    ]


def test_a_folder_that_moves_leaves_no_edited_file_behind(empty, tmp_path):
    written(tmp_path, "old/a.md", "Apples.")
    written(tmp_path, "old/b.md", "Bananas.")
    empty.add(tmp_path / "old", vectors=False)
    written((tmp_path / "old").rename(tmp_path / "new"), "b.md", "Cherries.")
    empty.add(tmp_path / "new", vectors=False)
    assert [holding.name for holding in empty.holdings()] == ["new"]


def test_a_pdf_at_an_address_with_no_ending(empty, site):
    (site[0] / "2101.00001v2").write_bytes((SAMPLES / "talk.pdf").read_bytes())
    assert empty.add(f"{site[1]}/2101.00001v2", vectors=False).passages == 2


def test_a_scan_that_was_not_read_is_reported_each_time(empty, tmp_path):
    pypdfium2.PdfDocument(SAMPLES / "talk.pdf")[3].render().to_pil().save(tmp_path / "a.pdf")
    for _ in range(2):
        assert [problem.page for problem in empty.add(tmp_path / "a.pdf", recognise=False).problems] == [1]


def test_web_addresses(empty, site):
    folder, address = site
    written(folder, "notes/index.html", "<title>Sums</title><p>The sum $1+2$ is small.</p>")
    (folder / "notes" / "talk.pdf").write_bytes((SAMPLES / "talk.pdf").read_bytes())
    secret = address.replace("//", "//ada:password@")
    assert empty.add(f"{address}/notes/talk.pdf", vectors=False).collection == "127.0.0.1"
    assert empty.add(f"{secret}/notes#top", vectors=False).documents == 1
    hit, slide = empty.search("small sum")[0], empty.search("slide 3")[0]
    assert (hit.url, hit.location.path, hit.location.line) == (f"{address}/notes", f"{address}/notes", 1)
    assert empty.picture(slide.passage_id).startswith(b"\x89PNG")
    assert empty.add(f"{address}/notes", vectors=False).unchanged_files == 1
    with pytest.raises(MathciteError, match=r"//127.*/gone: it can't be fetched \(the server answered 404"):
        empty.add(f"{secret}/gone")
    assert (empty.remove(f"{address}/notes"), names(empty, "127.0.0.1")) == (1, ["talk.pdf"])


def publish(folder, repository, files):
    (path := folder / repository / "archive" / "HEAD.tar.gz").parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"top-1234/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))


def test_a_download_cites_public_pages_and_follows_changes(empty, site):
    folder, address = site
    chapter = START + r"\section{A}\label{section-a}Words.\begin{lemma}\label{lemma-b}Apples.\end{lemma}"
    chapter += r"\begin{proof}Bananas.\end{proof}Cherries."
    files = {"sets.tex": chapter, "old.tex": START + "Dates.", "tags/tags": "000A,sets-section-a\n000B,sets-lemma-b"}
    publish(folder, "stacks/stacks-project", files | {"README.md": "Apples."})
    report = empty.download("stacks", vectors=False, mirror=address)
    assert (report.collection, report.documents, report.licence) == ("stacks", 2, "GFDL 1.2 or later")
    hits = [empty.search(word)[0] for word in ("apples", "bananas", "cherries", "tag 000B")]
    assert [hit.url[-8:] for hit in hits] == ["tag/000B", "tag/000B", "tag/000A", "tag/000B"]
    assert hits[0].location.path == "https://github.com/stacks/stacks-project/blob/HEAD/sets.tex"
    assert "GFDL" in hits[0].credit
    del files["old.tex"]
    publish(folder, "stacks/stacks-project", files)
    report = empty.download("stacks", vectors=False, mirror=address)
    assert (report.unchanged_files, report.removed_files) == (1, 1)


def test_a_books_pages_are_named_after_its_sections(empty, site):
    text = r"\documentclass{book}\begin{document}\section{A}\label{sec:mvt}"
    text += r"\subsection{B}\label{b}Apples.\section{C}Bananas."
    publish(site[0], "jirilebl/ra", {"realanal.tex": text})
    empty.download("basic-analysis", vectors=False, mirror=site[1])
    found = [empty.search(word)[0].url for word in ("apples", "bananas")]
    assert found == ["https://www.jirka.org/ra/html/sec_mvt.html", "https://www.jirka.org/ra/html/"]


def test_a_download_that_fails_adds_nothing(empty, site):
    publish(site[0], "planetmath/00_General", {"a.tex": START + "Apples."})
    with pytest.raises(MathciteError, match=r"01_History.*404"):
        empty.download("planetmath", mirror=site[1])
    with pytest.raises(MathciteError, match="there are: planetmath"):
        empty.download("nothing")
    assert empty.holdings() == []


def test_a_library_of_format_1_opens_whole(tmp_path):
    with sqlite3.connect(tmp_path / "catalogue.sqlite") as old:
        old.executescript((Path(__file__).parent / "format1.sql").read_text(encoding="utf-8"))
        before = old.execute("SELECT key, text, line FROM passages").fetchall()
    with Library(tmp_path) as library:
        assert [
            (h.passage_id, h.text, h.location.line) for key, *_ in before for h in library.neighbours(key)
        ] == before
        assert "orthogonal" in library.search("perpendicular", 1, ["vectors"])[0].text
        assert library.search_formulas(r"v=\lambda f")[0].meanings[r"\lambda"] == "the wavelength"
        assert library.links(before[0][0]).proof[0].passage_id == before[1][0]
        library.add(SAMPLES / "talk.pdf", vectors=False)
    assert old.execute("PRAGMA user_version").fetchone() == (FORMAT,)


def test_a_library_of_format_2_opens_whole(library, tmp_path):
    library.backup(tmp_path / "old")
    with sqlite3.connect(tmp_path / "old" / "catalogue.sqlite") as old:
        old.executescript("DROP TABLE spaces; PRAGMA user_version = 2")
    with Library(tmp_path / "old") as opened:
        assert opened.holdings() == library.holdings()
        assert opened.search("perpendicular") == library.search("perpendicular")
    assert old.execute("PRAGMA user_version").fetchone() == (FORMAT,)
    assert old.execute("SELECT * FROM spaces").fetchall() == []
