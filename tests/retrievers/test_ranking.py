import json

import pytest

from mathcite import Agent, FormulaError, Library, MathciteError
from mathcite.retrievers.indexes import indexes
from mathcite.retrievers.query import read_query
from mathcite.retrievers.showing.duplicates import Seen
from mathcite.retrievers.showing.snippets import marked, snippet
from mathcite.retrievers.words import stems

ROLLE = "If $f$ is continuous on a closed interval and takes equal values at its ends, then its derivative vanishes."
RECORDS = {
    "expanded": "Multiplying out gives $p^2+14p+49$.",
    "expanded, renamed": "The area is $A = x^2+14x+49$.",
    "lookalike": "Consider $(p+8)^2$.",
    "false friend": "Students write $p^2+49$.",
    "exact": r"We bound $\frac{a+b}{c^3}$.",
    "renamed": r"We bound $\frac{x+y}{z^3}$.",
    "merged": r"We bound $\frac{x+x}{x^3}$.",
    "other number": r"We bound $\frac{a+b}{c^5}$.",
    "twice": r"Doubling: $\sin t + \sin t$.",
    "not twice": r"Adding: $\sin t + \cos t$.",
    "distance": "The distance is $|x-1|+5$.",
    "root": r"It simplifies to $3 u \sqrt{5 v}$.",
    "relativity": "The energy of a particle at rest is $E = m c^2$.",
    "statistics": "The expected loss of the estimator is $E = m c^2$.",
    "quotient": r"Then $(G/H)/(K/H) \cong G/K$.",
    "sphere": "A sphere is $x^2+y^2+z^2=r^2$.",
    "circle": r"Always $1 = \cos^2 t + \sin^2 t$.",
    "line": "The line $y = q - 9$.",
    "determinant": r"We have $\det(AB) = \det A \det B$.",
    "rolle": ROLLE,
    "rolle again": ROLLE.replace("If $f$", "If ${f}$").replace("its ends,", "its *ends*"),
    "long": "\n\n".join(f"Quokkas, part {n}. " + f"Fact {n} about marsupials is long. " * 30 for n in range(150)),
    "short": "One quokka.",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    records = [{"id": name, "text": text} for name, text in RECORDS.items()]
    records += [
        {"id": "tagged", "text": "A lattice has joins.", "tags": ["Order Theory"]},
        {"id": "reply", "text": "Use a diagonal argument.", "question": "Why are the reals uncountable?"},
    ]
    for name, part in (("long", records[-4:-3]), ("rest", records[:-4] + records[-3:])):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, part)))
    return folder


@pytest.fixture(scope="module", params=[True, False], ids=["with vectors", "without"])
def library(request, folder, tmp_path_factory):
    with Library(tmp_path_factory.mktemp("library")) as library:
        library.add(folder / "long.jsonl", vectors=False)
        library.add(folder / "rest.jsonl", vectors=request.param)
        yield library


def ids(hits):
    return [hit.document_id for hit in hits]


def test_equal_formulas_come_before_lookalikes(library):
    first, second = library.search_formulas("(p+7)^2", k=2)
    assert ids([first, second]) == ["expanded", "expanded, renamed"]
    assert (first.match.likeness, first.match.renaming) == ("equal", {})
    assert (second.match.part, second.match.renaming) == ("x^2+14x+49", {"p": "x"})
    assert ids(library.search("$(p+7)^2$", k=1)) == ["expanded"]


def test_the_checker_has_the_last_word_on_equality(library):
    (hit,) = (hit for hit in library.search_formulas("x+4", k=30) if hit.document_id == "distance")
    assert (hit.signals.equal, hit.match and hit.match.likeness) in [(0, None), (0, "similar")]
    (hit,) = library.search_formulas(r"\sqrt{45 u^2 v}", k=1)
    assert (hit.document_id, hit.match.likeness, hit.match.conditions[0]) == ("root", "equal", "u > 0")


def test_exact_then_renamed_then_the_rest(library):
    hits = library.search_formulas("(a+b)/c^3", k=4)
    assert ids(hits[:2]) == ["exact", "renamed"]
    assert [hit.match.likeness for hit in hits] == ["same", "renamed", "similar", "similar"]
    assert hits[1].match.renaming == {"a": "x", "b": "y", "c": "z"}


@pytest.mark.parametrize("pattern", ["?w + ?w", r"\qvar{w}+\qvar{w}"])
def test_one_name_is_one_subexpression(library, pattern):
    hits = library.search_formulas(pattern, k=20)
    filled = {hit.document_id: hit.match.wildcards for hit in hits if hit.match and hit.match.wildcards}
    assert filled == {"twice": {"w": r"\sin t"}, "merged": {"w": "x"}}
    assert set(ids(hits[:2])) == set(filled)


def match_in(library, latex, name):
    return next((hit.match for hit in library.search_formulas(latex, k=30) if hit.document_id == name), None)


def test_what_is_said_of_a_match_is_so(library):
    assert match_in(library, "G/K", "quotient").likeness == "same"
    assert match_in(library, "G/K", "quotient").part == "G/K"
    assert match_in(library, r"\frac{2G}{2K}", "quotient").part in ("G/K", "(G/H)/(K/H)")
    assert match_in(library, "?a^2+?b^2=?c^2", "sphere").likeness == "similar"
    assert match_in(library, "sin^2 x + cos^2 x = 1", "circle").renaming == {"x": "t"}
    assert match_in(library, "(q^2-81)/(q+9)", "line").conditions == (r"q \ne -9",)


def test_a_filter_keeps_a_pattern_that_has_no_tuples(library):
    assert "twice" in ids(library.search_formulas("?w + ?w", k=2, kinds=["text"]))


@pytest.mark.parametrize(
    ("one", "other"), [("p > 1", "p < 1"), ("-1", "1"), ("1.5", "15"), ("180000", "180001"), ("5!", "5")]
)
def test_mathematics_outside_dollars_keeps_passages_apart(one, other):
    seen = Seen()
    texts = [
        f"The series with these terms converges when it is {value} by the integral test." for value in (one, other)
    ]
    assert [seen.first_with(text, place) for place, text in enumerate(texts)] == [0, 1]


def test_a_slip_is_mended_for_the_vectors_too(library):
    assert (
        library.searcher.mended(read_query("Lattcie of $lattcie$ marsupails")).text == "Lattice of $lattcie$ marsupials"
    )


def test_a_narrower_term_is_not_answered_as_if_it_were_the_wider(library):
    assert not Agent(library).ask("what is a distributive lattice?").text.startswith("**")


def test_context_tells_one_formula_from_itself(library):
    assert ids(library.search_formulas("E=mc^2", 1, "energy of a particle")) == ["relativity"]
    assert ids(library.search_formulas("E=mc^2", 1, "expected loss of an estimator $(p+7)^2$")) == ["statistics"]


def test_a_formula_copied_from_a_document_need_not_be_whole_but_a_typed_one_must(library):
    assert ids(library.search_formulas(r"(\frac{a+b}{c^3}", k=1)) == ["exact"]
    with pytest.raises(FormulaError, match="never closed"):
        library.search_formulas("(a+b")
    with pytest.raises(FormulaError, match="empty"):
        library.search_formulas("{}")


@pytest.mark.parametrize(
    ("query", "found"),
    [("determinant", "determinant"), ("uncountable reals", "reply"), ("order theory", "tagged"), ("lattcie", "tagged")],
)
def test_words_find_symbols_questions_tags_and_slips(library, query, found):
    assert ids(library.search(query, 1, ["words"])) == [found]


def test_a_short_word_is_not_taken_for_a_slip(library):
    assert library.search("joint", using=["words"]) == []


@pytest.mark.parametrize(
    ("query", "kept"),
    [
        ("Is $x^2$ convex?\nI tried $y$ and Jensen's inequality for hours.", "Is $x^2$ convex?"),
        ("$a+b$ $c+d$ prime ideal ring field", "$a+b$ $c+d$ prime ideal"),
        ("prime ideal", None),
    ],
)
def test_relaxing_drops_the_rightmost(query, kept):
    relaxed = read_query(query).relaxed()
    assert (relaxed and relaxed.text) == kept


def test_the_shares_add_up_to_the_score(library):
    for hit in library.search("energy $E = mc^2$"):
        assert sum(hit.shares.values()) == pytest.approx(hit.score)


def test_a_repeated_passage_is_shown_once(library):
    hits = library.search("continuous derivative vanishes", k=5)
    assert (ids(hits)[0][:5], ids(hits)[1:].count("rolle") + ids(hits)[1:].count("rolle again")) == ("rolle", 0)
    assert len(hits[0].duplicates) == 1
    assert set(ids(library.search("continuous derivative vanishes", k=2, collapse=False))) == {"rolle", "rolle again"}
    assert not {"rolle", "rolle again"} & set(ids(library.similar(hits[0].passage_id)))


@pytest.mark.parametrize(
    ("old", "new", "repeats"),
    [
        ("vanishes.", "vanishes. (Rolle)", True),
        ("continuous", "continous", True),
        ("closed", "open", False),
        ("is continuous", "is not continuous", False),
        ("continuous", "discontinuous", False),
        ("$f$", "$f'$", False),
        ("vanishes.", "vanishes. False!", False),
        ("vanishes.", "vanishes nowhere.", False),
        ("vanishes", "exists", False),
        ("vanishes.", "vanishes. That isn't so in the plane.", False),
    ],
)
def test_one_word_can_make_another_theorem(old, new, repeats):
    seen = Seen()
    seen.first_with(ROLLE, 0)
    assert (seen.first_with(ROLLE.replace(old, new), 1) == 0) == repeats


def test_whole_documents_reach_past_one_that_fills_the_pool(library):
    assert set(ids(library.search("quokka marsupials", 5, ["words"]))) == {"long"}
    assert ids(library.search("quokka marsupials", 5, ["words"], documents=True)) == ["long", "short"]


@pytest.mark.parametrize("read_whole", [5000, 0])
def test_filters_limit_every_signal(library, monkeypatch, read_whole):
    monkeypatch.setattr(indexes, "_READ_WHOLE", read_whole)
    assert ids(library.search("lattice energy $E=mc^2$", tags=["order theory"])) == ["tagged"]
    assert ids(library.search("diagonal energy $E=mc^2$", kinds="answer")) == ["reply"]
    assert library.search_formulas("E=mc^2", kinds=["proof"]) == []
    assert ids(library.search_formulas("(p+7)^2", k=1, kinds=["text"])) == ["expanded"]


def test_a_misspelt_option_is_an_error(library):
    with pytest.raises(TypeError, match="'kind'"):
        library.search("x", kind="proof")


def test_asking_takes_the_filters_and_says_how_likely_each_citation_is(library):
    question = "what is the energy of a particle at rest?"
    (first, *_) = Agent(library).ask(question).citations
    assert (first.document_id, first.relevance > 0.3, "**energy**" in first.marked) == ("relativity", True, True)
    assert Agent(library).ask(question, kinds=["answer"]).status == "not_found"


def test_a_snippet_is_the_matching_sentences_with_the_formula_whole():
    formula = " + ".join(f"x_{{{n}}}" for n in range(60))
    filler = "Nothing happens here at all. " * 12
    text = f"{filler}Compact sets are closed. {filler}They are bounded too. {filler}So we get ${formula}$ at last."
    assert snippet(text, stems("compact bounded"), None).startswith("Compact sets are closed. … They are bounded too.")
    assert f"${formula}$" in snippet(text, [], formula)


def test_marks_leave_formulas_and_other_words_alone():
    text = r"A *compact* set, $a * b * \text{set}$, and $x+1$ settle it."
    assert marked(text, stems("compact sets"), "x+1", r"\boxed{x}+1") == (
        r"A **compact set**, $a * b * \text{set}$, and $\boxed{x}+1$ settle it."
    )


def test_stars_that_are_no_emphasis_stay():
    assert marked("the C*-algebra A* has `sets`", stems("sets"), None, None) == "the C*-algebra A* has `sets`"


def test_a_cross_encoder_reads_the_best_few(library):
    pytest.importorskip("sentence_transformers")
    with Library(library.folder, reranker="cross-encoder/ms-marco-MiniLM-L6-v2") as reranking:
        hits = reranking.search("what energy does a particle at rest have, and marsupials?", k=20)
    assert max(hits, key=lambda hit: hit.shares.get("reranker", 0)).document_id == "relativity"
    assert ["reranker" in hit.shares for hit in hits] == [True] * 10 + [False] * 10
    with pytest.raises(MathciteError, match="not a reranker"):
        Library(library.folder, reranker="cross-encoder/nli-deberta-v3-xsmall")
