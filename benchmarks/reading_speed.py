"""Reading, beside other converters on the same files: pandoc for markup, and pypdf and pdfminer.six for PDF.

pandoc takes all the files in one run, so that it starts once. The PDF peers give text only, with no formulas.
"""

import shutil
import subprocess
import time
from importlib import import_module
from importlib.util import find_spec

from common import DATA, arguments, documents_at, unpacked
from same_articles import articles

PDF_PEERS = {
    "pypdf": lambda path: [page.extract_text() for page in import_module("pypdf").PdfReader(path).pages],
    "pdfminer": lambda path: import_module("pdfminer.high_level").extract_text(path),
}


def best_of_three(run):
    def once():
        started = time.perf_counter()
        run()
        return time.perf_counter() - started

    return min(once() for _ in range(3))


def main():
    options = arguments(__doc__)
    sources, book = articles(options.work), unpacked("lebl-basic-analysis", options.work)
    word, proofs = options.work / "chapter.docx", unpacked("statproofbook", options.work) / "P"
    if shutil.which("pandoc"):
        subprocess.run(["pandoc", "--quiet", book / "ch-metric.tex", "-o", word], check=True)
    inputs = {
        "LaTeX, 77 articles": ("latex", sources),
        "LaTeX, a chapter": ("latex", [shutil.copy(book / "ch-metric.tex", options.work / "chapter.tex")]),
        "Markdown, 537 proofs": ("markdown", sorted(proofs.glob("*.md"))),
        "HTML, 77 articles": ("html", [source.with_suffix(".html") for source in sources]),
        "MediaWiki, an article": ("mediawiki", [DATA / "formats" / "wiki" / "legendre.wiki"]),
        "Word, a chapter": ("docx", [word] * word.exists()),
        "PDF, 77 articles": ("", [source.with_suffix(".pdf") for source in sources]),
    }
    for name, (form, paths) in inputs.items():
        folder = options.work / "timed files" / name
        folder.mkdir(parents=True, exist_ok=True)
        paths = [shutil.copyfile(path, folder / path.name) for path in paths]
        peers = {
            peer: lambda read=read, paths=paths: list(map(read, paths))
            for peer, read in PDF_PEERS.items()
            if find_spec(peer)
        }
        if form:
            command = ["pandoc", "--quiet", "--file-scope", "-f", form, "-t", "markdown", *paths]
            peers = (
                {"pandoc": lambda command=command: subprocess.run(command, capture_output=True, check=True)}
                if shutil.which("pandoc")
                else {}
            )
        ours = best_of_three(lambda folder=folder: list(documents_at(folder)))
        print(
            f"{name}: {ours:.2f} s" + "".join(f"; {peer} {best_of_three(run):.2f} s" for peer, run in peers.items()),
            flush=True,
        )


if __name__ == "__main__":
    main()
