"""Every collection and sample: the share of its stored formulas that get a layout tree, and that KaTeX renders."""

import json
import re
import subprocess
import time
from collections import Counter
from functools import lru_cache
from pathlib import Path

from common import DATA, arguments, unpacked

from mathcite import FormulaError, parse
from mathcite.formulas.finding.delimited import delimited
from mathcite.sources.documents import Note
from mathcite.sources.reader import read_all


def katex_complaints(formulas, work):
    if not (work / "node_modules" / "katex").is_dir():
        subprocess.run(["npm", "install", "--silent", "--prefix", work, "katex"], check=True)
    command = ["node", Path(__file__).with_name("katex.js"), work.resolve() / "node_modules" / "katex"]
    return json.loads(
        subprocess.run(command, input=json.dumps(formulas), text=True, capture_output=True, check=True).stdout
    )


def parse_complaint(latex):
    try:
        parse(latex, tex=True)
    except FormulaError as error:
        return error.problem
    return ""


def placed(path, document):
    """For each passage that opens with a word: whether that word is on the line that it is cited by."""
    if not Path(path).is_file() or Path(path).suffix in (".gz", ".jsonl") or Path(path).name.endswith("Posts.xml"):
        return []
    lines = text_lines(path) if any(passage.line for passage in document.passages) else []
    words = ((re.match(r"[-*\s]*([A-Za-z]{3,}) ", passage.text), passage.line) for passage in document.passages)
    return [word[1] in lines[line - 1] for word, line in words if word and line]


@lru_cache(maxsize=1)
def text_lines(path):
    return Path(path).read_text(encoding="utf-8").split("\n")


def main():
    options = arguments(__doc__)
    names = sorted(path.name.removesuffix(".tar.xz") for path in (DATA / "library").glob("*.tar.xz"))
    paths = [
        *(unpacked(name, options.work) for name in names),
        DATA / "library" / "mse-threads.jsonl.gz",
        DATA / "formats",
    ]
    print(
        "| Collection | Documents | Formulas | Tree | KaTeX | KaTeX, diagrams aside | Right line | Failures | Read in |"
    )
    for path in paths:
        problems, started = [], time.perf_counter()
        files = list(read_all(path, problems.append, recognise=False))
        seconds = time.perf_counter() - started
        documents, places = (
            [document for _, document in files],
            [is_right for pair in files for is_right in placed(*pair)],
        )
        spans = (span for document in documents for passage in document.passages for span in delimited(passage.text))
        counts = Counter((span.source, span.display) for span in spans)
        unparsed = {formula: complaint for formula in counts if (complaint := parse_complaint(formula[0]))}
        refused = {
            formula: why
            for formula, why in zip(counts, katex_complaints(list(counts), options.work), strict=True)
            if why
        }
        diagrams = {formula for formula in counts if r"\xy" in formula[0]}
        total, drawn = counts.total(), sum(map(counts.get, diagrams))
        failures = [problem for problem in problems if not isinstance(problem, Note)]
        shares = [
            1 - sum(map(counts.get, unparsed)) / total,
            1 - sum(map(counts.get, refused)) / total,
            1 - sum(map(counts.get, refused.keys() - diagrams)) / (total - drawn),
        ]
        cells = [
            path.name,
            f"{len(documents):,}",
            f"{total:,}",
            *(f"{share:.2%}" for share in shares),
            f"{sum(places) / len(places):.2%}" if places else "",
            len(failures),
            f"{seconds:.1f} s",
        ]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        for label, complaints in (("tree", unparsed), ("KaTeX", refused)) if options.show else ():
            kinds, examples = Counter(), {}
            for formula, why in complaints.items():
                kinds[why] += counts[formula] * (formula not in diagrams)
                examples[why] = min(examples.get(why, formula[0]), formula[0], key=len)
            print(
                "".join(
                    f"  {label} {n} {why[:60]}: {' '.join(examples[why].split())[:90]}\n"
                    for why, n in kinds.most_common(14)
                    if n
                ),
                end="",
            )
        print("".join(f"  {failure}\n" for failure in failures[:5] if options.show), end="")


if __name__ == "__main__":
    main()
