import html
import zipfile
from compression import bz2, zstd

import docx
import py7zr
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reading import SAMPLES, formulas, outline, passages, read, said, texts, trees, written

from mathcite.sources.documents import Role, Unreadable

MATHML = "<math><msup><mi>x</mi><mn>2</mn></msup></math>"
ANNOTATED = '<math><semantics><mi>y</mi><annotation encoding="application/x-tex">x^2</annotation></semantics></math>'


@pytest.mark.parametrize(
    "markup",
    [
        MATHML,
        '<m:math alttext="x squared"><m:msup><m:mi>x</m:mi><!-- two --><m:mn>2</m:mn></m:msup></m:math>',
        "<math><apply><power/><ci>x</ci><cn>2</cn></apply></math>",
        '<math class="ltx_Math" alttext="x^%\n2"><mi>y</mi></math>',
        "$x^2$",
        "\\(x^\n2\\)",
        "\\[x<br>^2\\]",
        '<span class="math inline">x^2</span>',
        '<span class="math-container">$x^2$</span>',
        f'<span class="katex"><span class="katex-mathml">{ANNOTATED}</span><span class="katex-html">x2</span></span>',
        f'<span class="MathJax_Preview">x2</span><span class="MathJax">x2{MATHML}</span>'
        '<script type="math/tex">x^2</script>',
        f"<mjx-container><mjx-math>x2</mjx-math><mjx-assistive-mml>{MATHML}</mjx-assistive-mml></mjx-container>",
        f'<span class="mwe-math-element"><span style="display: none">{ANNOTATED}</span><img alt="x^2"></span>',
        '<img src="latex.php?latex=x" alt="x^2">',
        '<span class="texhtml"><i>x</i><sup>2</sup></span>',
        "<i>x</i><sup>2</sup>",
        '<script>MathJax = {tex: {macros: {sq: ["#1^2", 1]}}}</script>$\\sq{x}$',
        '<span style="display:none">\\(\\newcommand{\\y}{x^2}\\)</span>\\(\\y\\)',
    ],
)
def test_a_page_gives_each_formula_once(tmp_path, markup):
    documents = read(written(tmp_path, "a.html", f"<p>Take {markup} here.</p>"))
    assert formulas(documents) == trees("x^2")
    assert texts(documents)[0].split("$")[0] + texts(documents)[0].split("$")[-1] == "Take  here."


def test_a_formula_that_is_only_drawn_is_reported(tmp_path):
    problems = []
    read(written(tmp_path, "a.html", '<p>A</p>\n<p><span class="katex"><span>x2</span></span></p>'), problems)
    assert [(each.line, "only drawn" in each.message) for each in problems] == [(2, True)]


def test_a_pages_outline_without_its_navigation(tmp_path):
    text = """<html><head><title>Site | Rolle</title><link rel="canonical" href="https://example.org/rolle"></head>
    <body class="has-sidebar"><header>Log in</header><nav>Home</nav><div class="sidebar">Recent</div>
    <h1>Rolle</h1><ul><li><a href="/a">Next</a></li><li><a href="/b">Last</a></li></ul>
    <!-- a comment
    of two lines -->
    <p>It costs $5 or
    $6.<sup><a href="#n">1</a></sup></p><h2>2.1 Results</h2>
    <div class="theorem" id="t"><h6>Theorem 2.3 (Rolle).</h6>
    <p>It is <b>flat</b>.</p></div>
    <div class="proof"><ol type="a"><li><p>See <a href="#t">it</a>.</p></li></ol></div>
    <footer>Copyright</footer></body></html><p>Late.</p>"""
    (document,) = read(written(tmp_path, "a.html", text))
    assert (document.title, document.url) == ("Rolle", "https://example.org/rolle")
    assert [(p.line, p.kind, p.number, p.text) for p in document.passages] == [
        (6, "text", "", r"It costs \$5 or \$6."),
        (9, "theorem", "Theorem 2.3", "It is **flat**."),
        (10, "proof", "", "- a. See it."),
        (11, "text", "", "Late."),
    ]
    assert document.passages[1].heading == "2.1 Results › Rolle"
    assert (Role.LINK, "a#t") in document.passages[2].names


def test_lines_past_the_parsers_own_count(tmp_path):
    (document,) = read(written(tmp_path, "a.html", "<p>One.</p>" + "\n" * 70_000 + "<h2>B</h2>\n<p>Two.</p>"))
    assert [passage.line for passage in document.passages] == [1, 70_002]


def test_a_page_is_read_in_the_encoding_that_it_declares(tmp_path):
    (tmp_path / "a.html").write_bytes('<meta charset="windows-1252"><p>Gödel</p>'.encode("cp1252"))
    assert texts(read(tmp_path / "a.html")) == ["Gödel"]
    (tmp_path / "a.html").write_bytes("<p>Gödel</p>".encode("cp1252"))
    with pytest.raises(Unreadable, match=r"a\.html: it is not UTF-8"):
        read(tmp_path / "a.html")


def test_an_epub_in_the_order_of_its_spine(tmp_path):
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>'
        "<dc:title>Squares</dc:title><dc:creator>The authors</dc:creator></metadata><manifest>"
        '<item id="a" href="a%20b.xhtml"/><item id="z" href="z.xhtml"/><item id="n" href="n.xhtml" properties="nav"/>'
        '</manifest><spine><itemref idref="n"/><itemref idref="z"/><itemref idref="a"/></spine></package>'
    )
    with zipfile.ZipFile(tmp_path / "a.epub", "w") as book:
        book.writestr("META-INF/container.xml", '<container><rootfile full-path="text/p.opf"/></container>')
        book.writestr("text/p.opf", package)
        book.writestr(
            "text/z.xhtml", f'<?xml version="1.0"?>\n<html><head><title/></head><h1>One</h1>\n<p>{MATHML}</p>'
        )
        book.writestr("text/a b.xhtml", "<p>Two.</p>")
    found = [(d.member, d.title, d.credit, d.passages[0].line, d.passages[0].text) for d in read(tmp_path / "a.epub")]
    assert found == [
        ("text/z.xhtml", "Squares: One", "The authors", 3, "$x^{2}$"),
        ("text/a b.xhtml", "Squares", "The authors", 1, "Two."),
    ]


def test_word():
    (document,) = read(SAMPLES / "sheet.docx")
    assert (document.title, [p.number for p in document.passages]) == ("Homework 4", ["Exercise 1", "Exercise 2", ""])
    assert formulas([document]) == trees(
        r"\sum_{k=1}^n \frac{1}{k^2} \le 2",
        "x^2 + y^2 = 1",
        r"\int_0^1 \sqrt[3]{\hat t}\,dt",
        r"\begin{pmatrix}a&b\\c&d\end{pmatrix}",
        r"\lim_{x\to0}\frac{\sin x}{x}=1",
        r"\mathbb R",
    )
    assert document.passages[0].text.endswith("**natural** number. (footnote: Compare with an integral.)")


def test_words_tracked_changes_pages_and_old_equations(tmp_path):
    file = docx.Document()
    spaces = nsdecls("w") + ' xmlns:o="urn:schemas-microsoft-com:office:office"'
    for inner in (
        "<w:del><w:r><w:delText>Old.</w:delText></w:r></w:del><w:ins><w:r><w:t>New.</w:t></w:r></w:ins>",
        '<w:r><w:lastRenderedPageBreak/><w:t>Next.</w:t><w:object><o:OLEObject ProgID="Equation.3"/></w:object></w:r>',
    ):
        file.element.body.append(parse_xml(f"<w:p {spaces}>{inner}</w:p>"))
    file.save(tmp_path / "a.docx")
    problems = []
    assert [(p.page, p.text) for p in passages(read(tmp_path / "a.docx", problems))] == [(1, "New."), (2, "Next.")]
    assert [(each.page, "MathType" in each.message) for each in problems] == [(2, True)]


WIKI = """{{Infobox
| name = x }}
A '''wave''' has {{math|''v'' {{=}} ''λf''<sub>0</sub>}}<ref>Cited
<math>q</math></ref> in [[Speed of light|vacuum]].

== Energy ==
:<math>E = \\frac{{h}}{2} = 50% c
</math>

== Mass ==
It is {{mvar|m}}, or {{sfrac|1|2}}. [[Category:Waves]]
== References ==
* A book"""


def test_wikitext(tmp_path):
    (document,) = read(written(tmp_path, "Light_wave.wiki", WIKI))
    assert (document.title, outline(document)) == (
        "Light wave",
        [(3, "text", ""), (7, "text", "Energy"), (11, "text", "Mass")],
    )
    assert formulas([document]) == trees(r"v=\lambda f_0", "q", r"E=\frac h2=50\% c", "m", r"\frac12")
    assert document.passages[0].text == "A **wave** has $v = λf_{0}$ (footnote: Cited $q$) in vacuum."


def test_a_wiki_export(tmp_path):
    pages = [("Light wave", 0, WIKI), ("Waves", 0, "#REDIRECT [[Light wave]]"), ("Template:Wave", 10, "Hello.")]
    text = (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">\n<siteinfo><base>https://en.wikipedia.org/wiki/M'
        "</base></siteinfo>\n"
        + "".join(
            f"<page><title>{t}</title><ns>{n}</ns><revision><text>{html.escape(x)}</text></revision></page>"
            for t, n, x in pages
        )
        + "</mediawiki>"
    )
    (tmp_path / "dump.xml.bz2").write_bytes(bz2.compress(text.encode()))
    (document,) = read(tmp_path / "dump.xml.bz2")
    assert document.url == "https://en.wikipedia.org/wiki/Light_wave"
    assert [passage.line for passage in document.passages] == [5, 9, 13]
    (tmp_path / "dump.xml.zst").write_bytes(zstd.compress(text.encode()))
    assert read(tmp_path / "dump.xml.zst")[0].passages == document.passages


def test_pretext(tmp_path):
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="%s"/>'
    written(
        tmp_path,
        "in/main.ptx",
        r"<pretext><docinfo><macros>\newcommand{\v}[1]{\mathbf{#1}}</macros></docinfo><book><title>B</title>"
        f"<chapter/><chapter>{include % 'one.xml'}{include % '../secret.xml'}</chapter></book></pretext>",
    )
    written(tmp_path, "secret.xml", "<section><p>Private.</p></section>")
    written(
        tmp_path,
        "in/one.xml",
        r"""<section xml:id="s"><title>Sums</title><idx>index</idx>
        <definition><p>A <term>sum</term>.</p></definition>
        <theorem xml:id="t"><title>Order</title><statement><p>
        Always <md><mrow>\v{u} \amp \lt 1</mrow><mrow>\amp = b</mrow></md>.</p></statement>
        <proof><p>By <xref ref="t"/>.</p></proof></theorem></section>""",
    )
    problems = []
    documents = read(tmp_path / "in" / "main.ptx", problems)
    assert [(p.line, p.kind, p.number, p.heading) for p in passages(documents)] == [
        (2, "definition", "Definition 2.1.1", ""),
        (4, "theorem", "Theorem 2.1.2", "Order"),
        (5, "proof", "", "Order"),
    ]
    assert (formulas(documents), texts(documents)[2]) == (trees(r"\mathbf u < 1 = b"), "By Theorem 2.1.2.")
    assert "not in the folder" in problems[0].message


def test_cnxml_is_numbered_through_its_chapter(tmp_path):
    modules = "".join(f'<module document="{name}"/>' for name in "cab")
    written(
        tmp_path,
        "collections/book.collection.xml",
        '<collection xmlns="http://cnx.rice.edu/collxml"><metadata><title>Calculus</title></metadata>'
        f"<content><subcollection><content>{modules}</content></subcollection></content></collection>",
    )
    module = (
        '<document xmlns="http://cnx.rice.edu/cnxml" xmlns:m="http://www.w3.org/1998/Math/MathML"><title>%s</title>\n'
        '<content><note id="t" class="theorem"><title>Sines</title>\n<equation class="unnumbered"><m:math><m:mtext>sin'
        '</m:mtext><m:mstyle mathvariant="bold"><m:mtext>r</m:mtext></m:mstyle></m:math></equation></note>\n'
        '<para>See <link target-id="t" document="a"/>.</para></content></document>'
    )
    for name in "abc":
        written(tmp_path, f"modules/{name}/index.cnxml", module % name)
    second = read(tmp_path)[1]
    assert [(p.line, p.number, p.text) for p in second.passages] == [
        (3, "Theorem 1.3", r"$$\sin\mathbf{r}$$"),
        (4, "", "See Theorem 1.2."),
    ]


BODY = html.escape(
    '<p>As <span class="math-container" id="1">$a<c$</span> and <span class="math-container">c<b</span>.</p>'
)
POSTS = f"""<?xml version="1.0" encoding="utf-8"?>
<posts>
<row Id="2" PostTypeId="2" ParentId="5" Score="-1" OwnerUserId="7" Body="No." CreationDate="2020-01-01"/>
<row Id="5" PostTypeId="1" AcceptedAnswerId="9" Score="3" Title="Is $a&lt;b$?" Tags="|order|proofs|" Body="Why?"/>
<row Id="6" PostTypeId="5" Body="About a tag."/>
<row Id="9" PostTypeId="2" ParentId="5" Score="8" CreationDate="2012" OwnerDisplayName="Ada" Body="{BODY}"/>
</posts>"""


def test_a_stack_exchange_dump(tmp_path):
    with py7zr.SevenZipFile(tmp_path / "stats.stackexchange.com.7z", "w") as dump:
        dump.writestr(POSTS, "Posts.xml")
        dump.writestr('<users><row Id="7" DisplayName="Emmy"/></users>', "Users.xml")
    documents = read(tmp_path / "stats.stackexchange.com.7z")
    assert [(d.url, d.credit, d.votes, d.accepted, d.question, d.passages[0].line) for d in documents] == [
        ("https://stats.stackexchange.com/q/5", "CC BY-SA 4.0", 3, False, "", 4),
        ("https://stats.stackexchange.com/a/2", "Emmy, CC BY-SA 4.0", -1, False, "Why?", 3),
        ("https://stats.stackexchange.com/a/9", "Ada, CC BY-SA 3.0", 8, True, "Why?", 6),
    ]
    assert (documents[2].title, documents[2].tags) == ("Is $a<b$?", ["order", "proofs"])
    assert texts(documents)[2] == "As $a<c$ and $c<b$."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Posts.xml", POSTS),
        ("a.ptx", '<?xml version="1.0"?>\n<section>\n<p>Größe <m>x</m></p>\n</section>'),
        ("a.html", f"<p>Größe\n{MATHML}</p>\n<h2>B</h2>\n<p>Two.</p>"),
        ("a.wiki", WIKI),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nGröße\n\n2\n00:00:09,000 --> 00:00:10,000\nTwo\n"),
        ("a.ipynb", '{"cells": [\n{"cell_type": "markdown",\n"source": ["Größe $x$"]}]}'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text):
    clean = said(read(written(tmp_path, name, text)))
    saved = tmp_path / "Übung 1" / f"é {name.upper()}"
    saved.parent.mkdir()
    saved.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"\r\n\r\n")
    assert said(read(saved)) == clean
    saved.write_text("\n\n" + text, encoding="utf-8")
    assert said(read(saved)) == [(own, line and line + 2, *rest) for own, line, *rest in clean]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.html", '<div class="section" id="social-choice"><p>Arrow.</p></div>', "Arrow."),
        ("a.html", '<div class="post tag-social">Post.</div><div class="share">Like</div>', "Post."),
        ("a.html", '<div class="sidebar"><p>Note $x$.</p></div>', "Note $x$."),
        ("a.html", '<div id="hint" style="display:none">Try.</div><div hidden>No.</div>', "Try."),
        ("a.html", "<p>If \\(i<j\\) or $0<x<1$ then <b>so</b>.</p>", "If $i<j$ or $0<x<1$ then **so**."),
        ("a.html", '<div class="math"><span class="eqno">(1)<a>¶</a></span>\\[a=b\\]</div>', "$$a=b$$"),
        ("a.html", '<img src="1.png" alt="$a+b$"> <img src="2.png" alt="A graph of y = x">', "$a+b$"),
        ("a.html", "<table><tr><td>a<td><td>1<tr><td>b<td>1<td></table>", "a | | 1\n\nb | 1"),
        ("a.html", "It is <del>even</del> odd.", "It is odd."),
        ("a.html", '<math><menclose notation="top"><mi>z</mi></menclose></math>', r"$\overline{z}$"),
        (
            "a.wiki",
            "{{math|{{overline|z}} ∈ {{mathbb|R}}}}, {{radic|x|3}}",
            r"$\overline{z} ∈ \mathbb{R}$, $\sqrt[3]{x}$",
        ),
        ("a.wiki", "{{math|{{odd|z}}}} is {{val|6.02|e=23}}", r"$\odd z$ is $6.02×10^{23}$"),
        ("a.wiki", "{{Math theorem|Rolle|It is flat.}}", "It is flat."),
    ],
)
def test_nothing_is_lost_to_the_markup(tmp_path, name, text, expected):
    assert texts(read(written(tmp_path, name, text))) == [expected]
