"""Each tab, as a new user would walk it."""

import base64
import io
import os
import re
import shutil

import pytest
from browsing import Visitor
from playwright.sync_api import expect, sync_playwright
from scripted import STALL
from serving import OWNER, Server, eventually

from mathcite import parse

WAYS = {"desktop": {}, "phone": {"phone": True, "dark": True}, "keyboard": {"keyboard": True, "dark": True}}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    visitors = []

    def visit(address, way="desktop", **options):
        visitors.append(Visitor(browser, address, way, **WAYS[way], **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()


@pytest.fixture(params=WAYS)
def way(request):
    return request.param


@pytest.fixture
def pupil(visit, guarded, way, request):
    return visit(guarded.invite(request.node.name)["link"], way)


def teacher_of(server, visit, way):
    return visit(server.address, way, http_credentials={"username": "any", "password": OWNER})


def test_ask(pupil):
    page, latest = pupil.page, pupil.page.get_by_role("log")
    pupil.use(page.locator(".example").first)
    expect(latest.locator("[data-mark=cited] math").first).to_be_visible()
    pupil.sees("Read as:")
    expect(latest.get_by_text("spaces.tex:10")).to_be_hidden()
    pupil.press("[1]", "link")
    pupil.sees("spaces.tex:10")
    expect(latest.locator("details[open] .match")).to_be_visible()
    pupil.looks("ask")
    pupil.use(page.get_by_text("How this was answered"))
    expect(latest.locator("dt")).to_have_text(["Retrieve", "Analyze", "Synthesize"])

    pupil.write("Question", "solve x^2 - 5x + 6 = 0", then=None)
    expect(page.locator("#question .preview msup")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(latest.get_by_alt_text("A graph")).to_be_visible()
    expect(latest.locator(".formula[data-mark=proved]")).to_have_count(1)
    pupil.looks("plot")
    pupil.write("Question", "is (a+b)^2 = a^2 + b^2?")
    expect(latest.locator(".formula[data-mark=refuted]")).to_be_visible()
    pupil.write("Question", "what is a quokka? <script>alert(5)</script>")
    pupil.sees("<script>alert(1)</script>")
    pupil.sees("{{value}} ${alert(2)}")
    pupil.sees("<script>alert(5)</script>")
    pupil.press("[1]", "link")
    pupil.looks("planted")

    with page.expect_download() as download:
        pupil.press("Export as Markdown", "link")
    assert "## solve x^2 - 5x + 6 = 0" in download.value.path().read_text()
    pupil.press("New conversation")
    expect(page.locator(".example")).to_have_count(4)
    pupil.use(page.get_by_text("Conversations", exact=True))
    pupil.press("Open")
    expect(page.locator(".question")).to_have_count(4)
    pupil.looks("reopened")


def test_entering_and_chips(pupil):
    page = pupil.page
    pupil.write("Question", "differentiate ", then=None)
    pupil.press("Formula", exact=True)
    expect(page.locator("math-field")).to_be_focused()
    page.keyboard.type("x^3/6", delay=30)
    pupil.looks("editor")
    page.keyboard.press("Enter")
    expect(page.locator("#question .typing mfrac")).to_be_visible()
    page.keyboard.press("Enter")
    formula = page.get_by_role("log").locator(".answer .formula").first
    expect(formula).to_have_attribute("data-latex", re.compile(r"= \\frac\{x\^\{2\}\}\{2\}"))
    for form, part in (("LaTeX", r"\frac{x^{2}}{2}"), ("MathML", "<mfrac>"), ("Python", "x**2/2")):
        pupil.choose(formula, f"Copy as {form}")
        eventually(lambda part=part: part in pupil.clipboard())
    pupil.choose(formula, "Show its two trees")
    expect(page.locator("dialog .tree")).to_have_count(2)
    pupil.looks("trees")
    page.keyboard.press("Escape")
    pupil.choose(formula, "Keep as a card")
    pupil.write("The card’s name", "Sixth <b>cube")
    pupil.sees("Kept.")
    pupil.choose(formula, "Edit")
    expect(page.locator("math-field")).to_be_focused()
    pupil.press("Use this formula")
    expect(page.locator("#question .typing math")).to_be_visible()
    for typing, completed in (("sixth", "math"), ("state the cauchy schw", "text=Schwarz"), ("a^2+b^2=", "math")):
        pupil.write("Question", typing, then=None)
        expect(page.get_by_role("option").first).to_be_visible()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("#question .typing").locator(completed)).to_be_visible()
    pupil.choose(formula, "Search for it")
    expect(page.locator(".hit").first).to_be_visible()
    pupil.sees("Sixth <b>cube")
    pupil.looks("card")


def test_search_and_notes(pupil):
    page, hits = pupil.page, pupil.page.locator(".hit")
    pupil.tab("Search")
    pupil.write("Search for", "?a^2 + ?b^2 = c^2")
    expect(hits.first).to_contain_text("Your formula, with ?a =")
    expect(hits.first.locator(".match")).to_be_visible()
    pupil.use(page.get_by_text("two trees"))
    expect(page.get_by_text("Operator tree")).to_be_visible()
    pupil.looks("search")
    pupil.write("Search for", "the derivative of a function f'(x)")
    expect(hits.filter(has_text="derivative").filter(has_text="Here ").first).to_be_visible()
    pupil.write("Search for", "sum of 1/n^2 and (a+b)^2 = a^2 + 2ab + b^2, which takes longer than the next")

    pupil.write("Search for", "quokka")
    expect(hits.first.locator("mark").first).to_have_text(re.compile("quokka", re.I))
    pupil.press("Open the passage")
    pupil.write("A note on this passage", "echidna <script>alert(6)</script> e^10", then=None)
    pupil.press("Keep the note")
    expect(page.locator("dialog .note msup")).to_be_visible()
    pupil.looks("passage")
    page.keyboard.press("Escape")
    pupil.write("Search for", "echidnas")
    expect(hits.first).to_contain_text("Your note on Quokka")
    pupil.write("Search for", "triangle inequality")
    pupil.press("Filters")
    pupil.use(page.get_by_label("Kinds"), "Home")
    page.keyboard.type("proof")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(hits.filter(has_not_text="· proof ·")).to_have_count(0)
    expect(hits.first).to_be_visible()
    pupil.tab("Library")
    pupil.sees("echidna <script>alert(6)</script>")
    expect(page.get_by_role("button", name="Remove")).to_have_count(0)
    expect(page.get_by_role("tab", name="Class")).to_have_count(0)
    pupil.looks("notes")


def test_tutor(pupil):
    lines = pupil.page.locator("[data-line]")
    pupil.tab("Tutor")
    pupil.write("Problem", "solve 3(x + 2) = 21")
    pupil.sees("solve")
    for number, (line, mark) in enumerate([("3x + 2 = 21", "wrong"), ("3x + 6 = 21", "right"), ("3x = 15", "right")]):
        pupil.write("Your next line", line)
        expect(lines.nth(number)).to_have_attribute("data-line", mark)
    pupil.press("Take back a line")
    expect(lines).to_have_count(2)
    pupil.press("Hint")
    expect(pupil.page.locator(".hint")).to_be_visible()
    pupil.page.goto(pupil.page.url)
    pupil.tab("Tutor")
    pupil.write("Your next line", "3x = 15\nx = 5")
    expect(pupil.page.locator("[data-line=right]")).to_have_count(3)
    pupil.sees("You have solved 1 of 1 problem")
    pupil.sees("multiplying only the first term: 1 time")
    pupil.looks("tutor")
    pupil.press("Another like it")
    expect(lines).to_have_count(0)
    pupil.looks("practice")


def test_library(guarded, visit, way):
    teacher = teacher_of(guarded, visit, way)
    teacher.tab("Library")
    teacher.write("Collection", name := f"<i>{way}", then=None)
    with teacher.page.expect_file_chooser() as chooser:
        teacher.press("Drop files here")
    texts = {f"{way}.md": b"A bandicoot has $x^{2$ legs.", "<img src=x>.docx": b"no"}
    chooser.value.set_files([{"name": name, "mimeType": "text/plain", "buffer": text} for name, text in texts.items()])
    expect(teacher.page.get_by_role("progressbar")).to_be_visible()
    teacher.sees(f"Added to {name}: 1 document")
    teacher.sees("<img src=x>.docx")
    teacher.press(f"Files of {name}")
    expect(teacher.page.get_by_role("button", name=f"Remove {way}.md")).to_be_visible()
    teacher.looks("library")
    teacher.press(f"Remove {name}")
    expect(teacher.page.get_by_role("button", name=f"Files of {name}")).to_have_count(0)


def test_class(guarded, visit, way):
    teacher = teacher_of(guarded, visit, way)
    teacher.tab("Class")
    teacher.write("New learners", f"Ada <b>{way}\r\n\r\nBob {way}", then=None)
    teacher.press("Make their links")
    link = teacher.page.locator("#class code").first.inner_text()
    mode = teacher.page.get_by_label("Hints only")
    teacher.use(mode, "Space")
    with guarded.client(OWNER) as owner:
        try:
            eventually(lambda: owner.get("/v1/class").json()["hints_only"])
            ada = visit(link, way)
            ada.sees(f"Hints only · Ada <b>{way}")
            ada.write("Question", "solve 2x = 6")
            ada.sees("this one is yours to work out")
            ada.write("Question", f"what is a {way} Zorblax of x^99?")
            ada.sees("Nothing was found")
            ada.looks("hinted")
            teacher.use(mode, "Space")
            eventually(lambda: not owner.get("/v1/class").json()["hints_only"])
        finally:
            owner.put("/v1/class", json={"hints_only": False})
    teacher.press(f"Revoke the link of Ada <b>{way}")
    teacher.sees(f"{way} Zorblax")
    teacher.looks("class")
    ada.write("Question", "am I still here?")
    ada.sees("has been revoked")
    expect(ada.page.get_by_role("textbox", name="Question")).to_have_text("am I still here?")
    assert ada.page.reload().status == 401


def test_the_editor_reads_as_typing_does(unguarded, visit):
    user = visit(unguarded.address)
    for typing in ("x^10=1024", "x^2.5+y^-3", "abs(x-1)=3", "log(100)", "lcm(4,6)", "(x+1)^2/3"):
        user.write("Question", " ", then=None)
        user.press("Formula", exact=True)
        expect(user.page.locator("math-field")).to_be_focused()
        user.page.keyboard.type(typing + "\n", delay=20)
        assert (
            parse(user.page.locator("#question .typing .formula").get_attribute("data-latex")).opt == parse(typing).opt
        )


def test_a_picture_and_a_drawing_are_shown_for_correction(unguarded, visit):
    from matplotlib.mathtext import math_to_image

    math_to_image("$a+b=7$", picture := io.BytesIO(), dpi=300, format="png")
    user = visit(unguarded.address)
    page, field = user.page, user.page.locator("math-field")
    page.get_by_role("textbox", name="Question").evaluate(
        """(box, data) => {
            const clipboardData = new DataTransfer();
            const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
            clipboardData.items.add(new File([bytes], "pasted.png", {type: "image/png"}));
            box.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
        }""",
        base64.b64encode(picture.getvalue()).decode(),
    )
    user.sees("This is what was read")
    expect(field).to_be_focused()
    page.keyboard.press("End")
    page.keyboard.type("1")
    user.looks("picture")
    user.press("Use this formula")
    expect(page.locator("#question .typing .formula")).to_have_attribute(
        "data-latex", re.compile(r"^a\W*\+\W*b\W*=\W*71$")
    )

    user.press("Draw")
    pad = page.locator("canvas").bounding_box()
    for first, *rest in [
        [(80, 85), (105, 60), (105, 160)], [(80, 160), (130, 160)],  # a bare upright could as well be a bracket
        [(160, 110), (220, 110)], [(190, 80), (190, 140)], [(250, 60), (310, 60), (270, 160)],
    ]:  # fmt: skip
        page.mouse.move(pad["x"] + first[0], pad["y"] + first[1])
        page.mouse.down()
        for x, y in rest:
            page.mouse.move(pad["x"] + x, pad["y"] + y, steps=5)
        page.mouse.up()
    user.press("Read it")
    user.sees("This is what was read")
    assert field.evaluate("field => field.value") == "1+7"
    user.looks("drawing")


def test_a_model_streams_and_a_conversation_survives_a_restart(stocked, visit, server):
    with Server(stocked(), "--model", server.says(STALL), "--model-seconds", "4") as own:
        user = visit(own.address)
        user.write("Question", "differentiate x^3")
        expect(user.page.locator(".answer:not(:has(footer)) math").first).to_be_visible()
        user.sees("Read as:")
        own.restart()
        assert "Traceback" not in "".join(own.log)
        user = visit(own.address)
        user.sees("Read as:")
        user.write("Question", "and at x = 2?")
        expect(user.page.get_by_role("log").locator("mn", has_text="12").first).to_be_visible()
        user.looks("restarted")
