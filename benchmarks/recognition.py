"""Recognition: single formulas from im2latex (print) and CROHME 2014 (pen strokes), and whole pages as if scanned."""

import io
import random
import re
import statistics
import tarfile
import time
from collections import Counter

from common import DATA, arguments, read_rows
from PIL import ImageOps
from same_articles import articles, formulas, tree_of

from mathcite.agent.recognition import read_picture, read_strokes
from mathcite.errors import MathciteError
from mathcite.sources.pages.recognition.ink import drawn, lines_of

FORMULAS, SHORT = 100, 10
ARTICLES = 3  # an article takes minutes
HELD_OUT = 200  # of CROHME, once shuffled. Settings are chosen on the rest


def tree(latex):
    """Of a label or a reading: without its dollar signs, or spaces between the digits of a number."""
    return tree_of(re.sub(r"(?<=[\d.]) +(?=[\d.])", "", latex.strip("$ ")))


def labelled(name):
    """Each row, with its file's bytes."""
    with tarfile.open(DATA / "pictures" / f"{name}.tar.xz") as archive:
        files = {each.name.rpartition("/")[2]: archive.extractfile(each).read() for each in archive if each.isfile()}
    return [row | {"data": files[row["file"]]} for row in read_rows(DATA / "pictures" / f"{name}.labels.jsonl")]


def strokes_in(inkml):
    traces = re.findall(rb"<trace\s[^>]*>([^<]*)<", inkml)
    return [[tuple(map(float, point.split()[:2])) for point in trace.strip().split(b",")] for trace in traces]


def picture_of(inkml):
    ImageOps.expand(drawn(lines_of(strokes_in(inkml))), 30, "white").save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def measure(name, rows, read, show):
    """A label that can't be parsed counts as a miss."""
    equal, seconds, models = 0, [], Counter()
    for row in rows:
        started = time.perf_counter()
        try:
            reading = read(row["data"])
            latex = reading.latex
            models[reading.model] += 1
        except MathciteError as error:
            latex = f"{{{error}"
        seconds.append(time.perf_counter() - started)
        is_equal = tree(latex) is not None and tree(latex) == tree(row["latex"])
        equal += is_equal
        print(f"- {row['latex']}\n+ {latex}\n" * (show and not is_equal), end="", flush=True)
    print(
        f"{name}: {equal} of {len(rows)} with an equal tree, median {statistics.median(seconds):.1f} s, "
        f"longest {max(seconds):.1f} s; read by {dict(models)}",
        flush=True,
    )


def pages(work):
    equal = wanted = 0
    started = time.perf_counter()
    for source in articles(work)[::13][:ARTICLES]:
        own, given = (
            Counter(tree for tree, _ in formulas(path, True)) for path in (source, source.with_suffix(".pdf"))
        )
        equal, wanted = equal + (own & given).total(), wanted + own.total()
    print(
        f"pages: {equal / wanted:.1%} of {wanted} formulas, "
        f"{(time.perf_counter() - started) / ARTICLES:.0f} s an article"
    )


def main():
    parts = {
        "print": "im2latex's pictures",
        "strokes": "CROHME's strokes",
        "drawn": "CROHME's strokes as pictures, not known to be handwritten",
        "pages": "whole pages, which needs torch",
    }
    options = arguments(
        f"{__doc__} With no part named, all of them.",
        short=f"only the first {SHORT} formulas of each sample, and no pages",
        tuning="the samples on which settings are chosen",
        **parts,
    )
    wanted = {part for part in parts if getattr(options, part)} or set(parts)
    count = SHORT if options.short else FORMULAS
    printed = [row for row in labelled("im2latex-sample") if row["split"] == ("validate" if options.tuning else "test")]
    written = labelled("crohme2014-test-NC")
    random.Random(0).shuffle(written)
    written = written[HELD_OUT * options.tuning :]
    if "print" in wanted:
        measure("print", printed[:count], read_picture, options.show)
    if "strokes" in wanted:
        measure("strokes", written[:count], lambda inkml: read_strokes(strokes_in(inkml)), options.show)
    if "drawn" in wanted:
        measure("strokes as pictures", written[:count], lambda inkml: read_picture(picture_of(inkml)), options.show)
    if "pages" in wanted and not options.short:
        pages(options.work)


if __name__ == "__main__":
    main()
