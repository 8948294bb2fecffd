"""The image-to-text model: printed formulas from im2latex's test split, and the same-articles PDFs as if scanned."""

import re
import tarfile
import time
from collections import Counter

from common import DATA, arguments, read_rows
from same_articles import articles, formulas, tree_of

FORMULAS, ARTICLES = 40, 3  # an article takes minutes


def main():
    options = arguments(__doc__)
    labels = [row for row in read_rows(DATA / "pictures" / "im2latex-sample.labels.jsonl") if row["split"] == "test"]
    with tarfile.open(DATA / "pictures" / "im2latex-sample.tar.xz") as archive:
        archive.extractall(options.work, filter="data")
    equal, started = 0, time.perf_counter()
    for row in labels[:FORMULAS]:
        given = formulas(next(options.work.glob(f"im2latex*/**/{row['file'].rpartition('/')[2]}")), recognise=True)
        is_equal = [tree for tree, _ in given] == [tree_of(re.sub(r"(?<=\d) (?=\d)", "", row["latex"]))]
        equal += is_equal
        print(
            f"- {row['latex']}\n+ {[latex for _, latex in given]}\n" * (options.show and not is_equal),
            end="",
            flush=True,
        )
    print(
        f"printed formulas: {equal} of {FORMULAS} with an equal tree, "
        f"{(time.perf_counter() - started) / FORMULAS:.1f} s each"
    )
    equal = wanted = 0
    started = time.perf_counter()
    for source in articles(options.work)[::13][:ARTICLES]:
        own, given = (
            Counter(tree for tree, _ in formulas(path, True)) for path in (source, source.with_suffix(".pdf"))
        )
        equal, wanted = equal + (own & given).total(), wanted + own.total()
    print(
        f"pages: {equal / wanted:.1%} of {wanted} formulas, "
        f"{(time.perf_counter() - started) / ARTICLES:.0f} s an article"
    )


if __name__ == "__main__":
    main()
