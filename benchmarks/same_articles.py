"""The same articles as LaTeX, HTML and PDF.

How many of the LaTeX's formulas each other form gives with an equal tree.
"""

import re
import shutil
import subprocess
import tarfile
from collections import Counter
from contextlib import suppress

from common import DATA, arguments, documents_at, fold_of

from mathcite import FormulaError, parse
from mathcite.formulas.finding.delimited import delimited

# Other pages from the same LaTeX: the class to use, and what to put before the text.
LAYOUTS = {
    "two columns": (r"\documentclass[twocolumn]{article}", r"\usepackage[margin=2cm]{geometry}"),
    "running heads": (
        r"\documentclass[twoside,a5paper]{amsart}",
        r"\usepackage[T1]{fontenc}\usepackage{lmodern}\pagestyle{myheadings}\markboth{Running head}{Running head}",
    ),
    "Times": (r"\documentclass[11pt]{article}", r"\usepackage{mathptmx}"),
    "slides": (
        r"\documentclass[notheorems,noamsthm]{beamer}",
        r"\setbeamertemplate{footline}[frame number]\setbeamertemplate{frametitle continuation}{}",
    ),
}


def tree_of(latex):
    """The layout tree, less any punctuation at its end. None if there is none."""
    with suppress(FormulaError):
        items = list(parse(latex, tex=True).slt.children)
        while items and items[-1].text in (".", ",", ";"):
            items.pop()
        return tuple(items)


def formulas(path, recognise=False):
    passages = [passage for document in documents_at(path, recognise=recognise) for passage in document.passages]
    written = [span.source for passage in passages for span in delimited(passage.text)]
    return [(tree, latex) for latex in written if (tree := tree_of(latex)) is not None]


def articles(work):
    if not (work / "planetmath-triples").is_dir():
        with tarfile.open(DATA / "formats" / "same-articles-tex-pdf-html.tar.xz") as archive:
            archive.extractall(work, filter="data")
    return sorted((work / "planetmath-triples").glob("*.tex"))


def typeset(source, layout, folder):
    """None if the article needs a package or a figure that isn't there."""
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / source.name
    if not target.exists():
        kind, extra = LAYOUTS[layout]
        preamble, body = source.read_text().split(r"\endmetadata")[1].split(r"\begin{document}")
        if layout == "slides":
            body = r"\begin{frame}[allowframebreaks]{A talk}" + body.replace(
                r"\end{document}", r"\end{frame}\end{document}"
            )
            body = re.sub(r"\\(sub)*section\*?", r"\\textbf", body)
        links = r"\def\PMlinkescapeword#1{}\def\PMlinkescapephrase#1{}\def\PMlinkescapetext#1{#1}"
        links += r"\newcommand{\PMlinkname}[2]{#1}\let\PMlinkid\PMlinkname\let\PMlinkexternal\PMlinkname"
        target.write_text(kind + links + preamble + extra + r"\begin{document}" + body)
        run = subprocess.run(
            ["pdflatex", "-interaction=batchmode", "-halt-on-error", target.name], cwd=folder, capture_output=True
        )
        if run.returncode:
            target.with_suffix(".pdf").unlink(missing_ok=True)
    return target.with_suffix(".pdf") if target.with_suffix(".pdf").exists() else None


def main():
    options = arguments(__doc__, layouts="also typeset each article in other layouts, with pdflatex")
    sources = {source: formulas(source) for source in articles(options.work)}
    forms = {"HTML": lambda source: source.with_suffix(".html"), "PDF": lambda source: source.with_suffix(".pdf")}
    for layout in LAYOUTS if options.layouts and shutil.which("pdflatex") else ():
        forms[f"PDF, {layout}"] = lambda source, layout=layout: typeset(
            source, layout, options.work / "layouts" / layout
        )
    for name, form in forms.items():
        counts = Counter()
        for source, wanted in sources.items():
            if path := form(source):
                given = formulas(path)
                equal = Counter(tree for tree, _ in wanted) & Counter(tree for tree, _ in given)
                half = fold_of(source.name, 2)
                counts.update(
                    {"articles": 1, "given": len(given), ("wanted", half): len(wanted), ("equal", half): equal.total()}
                )
                if options.show and not half:  # the other half stays unseen
                    print(f"{name}: {source.stem}")
                    for sign, own in (("-", wanted), ("+", given)):
                        left = Counter(tree for tree, _ in own) - equal
                        print("".join(f"  {sign} {' '.join(dict(own)[tree].split())}\n" for tree in left), end="")
        wanted, equal = (counts[what, 0] + counts[what, 1] for what in ("wanted", "equal"))
        print(
            f"{name}: {equal / wanted:.1%} of {wanted} formulas in {counts['articles']} articles "
            f"({counts['equal', 1] / counts['wanted', 1]:.1%} in the unseen half); "
            f"{equal / counts['given']:.1%} of those it gives"
        )


if __name__ == "__main__":
    main()
