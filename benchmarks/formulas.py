"""How many real formulas give a layout tree and an operator tree, and how quickly.

python benchmarks/formulas.py
"""

import time

from common import DATA, arguments, read_rows

from mathcite import FormulaError, parse


def main():
    options = arguments(__doc__)
    formulas = [row["latex"] for row in read_rows(DATA / "formulas-mse.jsonl.gz")]
    for reading, tex in (("as typed", False), ("as a document", True)):
        started, layouts, meanings = time.perf_counter(), 0, 0
        for latex in formulas:
            try:
                meanings += parse(latex, tex=tex).opt is not None
                layouts += 1
            except FormulaError as error:
                if options.show:
                    print(error)
        rate = len(formulas) / (time.perf_counter() - started)
        print(
            f"{reading}: layout {layouts / len(formulas):.2%}, operators {meanings / len(formulas):.2%}, {rate:,.0f}/s"
        )


if __name__ == "__main__":
    main()
