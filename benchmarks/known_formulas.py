"""How often a formula of a real collection is in the top 10 after its variables are renamed, or parts made wildcards.

python benchmarks/known_formulas.py [--work DIR] [--show]
"""

import variants
from cases import library
from common import arguments

COUNT = 500


def main():
    options = arguments(__doc__)
    for name in ("planetmath", "lebl-basic-analysis"):
        opened = library(name, options.work)
        for label, change in (("renamed", variants.renamed), ("with wildcards", variants.with_wildcards)):
            found = 0
            for latex, variant in variants.sample(opened, change, COUNT, seed="scoring"):
                hits = opened.search_formulas(variant, 10, explain=False)
                found += (is_found := any(latex in hit.text for hit in hits))
                if options.show and not is_found:
                    print("missed:", repr(latex), "as", repr(variant), [hit.formula for hit in hits[::9]])
            print(f"{name}, {label}: {found} of {COUNT}", flush=True)


if __name__ == "__main__":
    main()
