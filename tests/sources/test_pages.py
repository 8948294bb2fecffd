import io

import av
import pypdfium2
import pytest
from PIL import Image, ImageOps
from reading import SAMPLES, formulas, passages, read, said, texts, trees, written

from mathcite.sources.documents import Note, Unreadable
from mathcite.sources.pages.pictures import seconds_in
from mathcite.sources.pages.video import distinct_frames


def page(name, number):
    return pypdfium2.PdfDocument(SAMPLES / name)[number - 1].render(3).to_pil()


def test_a_two_column_paper_gives_the_formulas_of_its_source():
    assert formulas(read(SAMPLES / "paper.pdf")) == formulas(read(SAMPLES / "paper.tex"))


def test_a_paper_has_its_structure_and_pages_without_its_running_heads():
    (document,) = read(SAMPLES / "paper.pdf")
    assert document.title == "Sums and waves"
    assert [(p.page, p.kind, p.number, p.heading) for p in document.passages] == [
        (1, "text", "", "1 Sums"),
        (1, "theorem", "Theorem 1.1", "1 Sums › Geometric series"),
        (1, "proof", "", "1 Sums › Geometric series"),
        (1, "text", "", "1 Sums"),
        (2, "text", "", "2 Waves"),
        (3, "text", "", "3 A slip"),
    ]
    assert texts([document])[2] == "Multiply both sides by $1-x$, and all the terms but two of them cancel in pairs."
    assert "Take $m=2$ and" in texts([document])[4]
    assert texts([document])[4].endswith("(footnote: Any even number would do.)")
    assert "Notes on sums" not in "".join(texts([document]))
    assert {passage.origin for passage in document.passages} == {"rebuilt"}


def test_a_talk_has_each_slide_once_under_its_printed_number():
    documents = read(SAMPLES / "talk.pdf")
    assert [(p.page, p.number, p.heading) for p in passages(documents)] == [
        (3, "Slide 2", "Completing the square"),
        (4, "Slide 3", "The formula › Roots"),
    ]
    assert formulas(documents) == formulas(read(SAMPLES / "talk.tex"))


def test_a_page_that_is_drawn_sideways(tmp_path):
    source, turned = pypdfium2.PdfDocument(SAMPLES / "paper.pdf"), pypdfium2.PdfDocument.new()
    for number in range(len(source)):
        form = source.page_as_xobject(number, turned).as_pageobject()
        form.transform(pypdfium2.PdfMatrix().rotate(90).scale(0.9, 0.9).translate(20, 520))
        sheet = turned.new_page(600, 600)
        sheet.insert_obj(form)
        sheet.gen_content()
    turned.save(tmp_path / "a.pdf")
    assert formulas(read(tmp_path / "a.pdf")) == formulas(read(SAMPLES / "paper.pdf"))


def test_pages_without_text_are_reported(tmp_path):
    page("talk.pdf", 4).save(scan := io.BytesIO(), "PDF")
    mixed = pypdfium2.PdfDocument(SAMPLES / "paper.pdf")
    mixed.import_pages(pypdfium2.PdfDocument(scan.getvalue()))
    mixed.new_page(100, 100)
    mixed.save(tmp_path / "a.pdf")
    problems = []
    assert said(read(tmp_path / "a.pdf", problems)) == said(read(SAMPLES / "paper.pdf"))
    assert {(each.page, isinstance(each, Note), each.message) for each in problems} == {
        (4, False, "it has no text, and recognition is off"),
        (5, True, "it is blank, with no text"),
    }


@pytest.mark.parametrize("name", ["a.pdf", "a.png", "a.mp4", "a.docx", "a.epub", "a.srt", "a.ptx"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    with pytest.raises(Unreadable, match=rf"{name}: it"):
        read(written(tmp_path, name, "#EXTM3U\nsomething else"), recognise=True)


def test_a_figure_is_not_a_document(tmp_path):
    written(tmp_path, "a.tex", r"See \includegraphics[width=3cm]{figures/talk}.")
    (tmp_path / "talk.pdf").write_bytes((SAMPLES / "talk.pdf").read_bytes())
    assert texts(read(tmp_path)) == ["See ."]


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("lecture 3_01-02-03", 3723),
        ("board-12m30s", 750),
        ("t=95s", 95),
        ("IMG 2026-10-05 at 10.15.30", None),
        ("slide 14", None),
    ],
)
def test_a_pictures_time_is_in_its_name(name, seconds):
    assert seconds_in(name) == seconds


def filmed(path, *shots):
    with av.open(path, "w") as video:
        stream = video.add_stream("mpeg4", rate=2, width=1088, height=816, options={"b": "2M"})
        for picture, seconds in shots:
            for _ in range(2 * seconds):
                video.mux(stream.encode(av.VideoFrame.from_image(picture.resize((1088, 816)))))
        video.mux(stream.encode())
    return path


def test_a_video_has_each_slide_once_from_when_it_came_up(tmp_path):
    title, partly, wholly, last = (page("talk.pdf", number) for number in (1, 2, 3, 4))
    path = filmed(tmp_path / "a.mp4", (title, 3), (partly, 4), (wholly, 3), (last, 5), (wholly, 3))
    frames = list(distinct_frames(path))
    assert [frame.seconds for frame in frames] == [0, 3, 10]
    ink = [
        ImageOps.invert(each.convert("L")).point(lambda v: v > 128).crop((0, 0, 1088, 700)).getbbox()
        for each in (Image.open(io.BytesIO(frames[1].picture)), wholly)
    ]
    assert abs(ink[0][3] - ink[1][3]) < 5


def test_the_model_reads_a_video_a_blackboard_and_a_scan(tmp_path):
    pytest.importorskip("transformers")
    slide = page("talk.pdf", 4)
    filmed(tmp_path / "a.mp4", (Image.new("RGB", (8, 8)), 2), (slide, 3))
    ImageOps.invert(slide).save(tmp_path / "b slide 7 at 1m05s.JPG")
    slide.save(tmp_path / "c.pdf")
    assert read(tmp_path, problems := [])[0].passages == []
    assert sum("--recognise" in each.message for each in problems) == 2
    documents = read(tmp_path, recognise=True)
    for document, place in zip(documents, [(2, None, ""), (65, None, "Slide 7"), (None, 1, "Slide 1")], strict=True):
        last = document.passages[-1]
        assert (last.seconds, last.page, last.number, last.origin) == (*place, "recognised")
        assert formulas([document])[-1] == trees(r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}")[0]
