"""Run the refuter over whole collections, and print all that it flags, to be read.

python benchmarks/refuter.py [--work DIR]
"""

from common import arguments, documents_at, unpacked

from mathcite.formulas.printing import to_latex
from mathcite.sources.documents import Kind
from mathcite.tools.refuter import general_claims, refutations

COLLECTIONS = ("lebl-basic-analysis", "statproofbook", "obsidian-mathwiki", "planetmath")


def main():
    options = arguments(__doc__)
    for name in COLLECTIONS:
        claims = flagged = 0
        for document in documents_at(unpacked(name, options.work)):
            for passage in document.passages:
                if passage.kind in (Kind.DEFINITION, Kind.EXERCISE):
                    continue
                claims += sum(1 for _ in general_claims(passage.text))
                for found in refutations(passage.text):
                    flagged += 1
                    context = " ".join(passage.text[max(0, found.formula.start - 150) : found.formula.end + 60].split())
                    print(f"{document.title}:{passage.line}: {to_latex(found.claim)}\n  {found.verdict.reason}")
                    print(f"  {context}" * options.show)
        print(f"{name}: {claims} general claims checked, {flagged} flagged", flush=True)


if __name__ == "__main__":
    main()
