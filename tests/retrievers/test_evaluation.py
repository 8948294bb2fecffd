import json
import math

import pytest

from mathcite import MathciteError
from mathcite.retrievers.evaluation.judged import read_set
from mathcite.retrievers.evaluation.measures import as_query, evaluate, score, trec_lines
from mathcite.retrievers.evaluation.topics import Topic, read_topics


def test_measures_against_a_hand_calculation():
    measures = score({"q": {"unjudged": 3.0, "bad": 2.0, "good": 1.0}}, {"q": {"good": 3, "bad": 0}})
    assert measures == pytest.approx(
        {
            "nDCG@10": 1 / math.log2(4),
            "nDCG′@10": 1 / math.log2(3),
            "nDCG′": 1 / math.log2(3),
            "P′@10": 0.1,
            "MAP′": 0.5,
            "bpref": 0,
        }
    )


def test_a_query_that_finds_nothing_counts_as_zero():
    assert score({"a": {"x": 1.0}, "b": {}}, {"a": {"x": 1}, "b": {"y": 1}})["nDCG@10"] == 0.5


def test_bpref_counts_the_judged_that_come_first():
    run, judgments = {"q": {"a": 4.0, "x": 3.0, "b": 2.0}}, {"q": {"a": 4, "b": 3, "x": 2, "y": 0}}
    assert score(run, judgments, relevant=3)["bpref"] == pytest.approx((1 + 1 / 2) / 2)


def test_a_trec_run_has_six_columns_best_first():
    assert list(trec_lines({"q 1": {"low": 1.0, "my file": 2.5}})) == [
        "q_1 Q0 my_file 1 2.5 mathcite\n",
        "q_1 Q0 low 2 1.0 mathcite\n",
    ]


def topics(tmp_path, text):
    (tmp_path / "topics.XML").write_text(text, encoding="utf-8-sig")
    return read_topics(tmp_path / "topics.XML")


def test_arqmath_topics(tmp_path):
    span = '&lt;span class="math-container" id="q_1"&gt;$a&lt;b$ or $b &amp;gt; c$&lt;/span&gt;'
    body = f"<Title>Is {span}?</Title><Question>&lt;p&gt;I tried.&lt;/p&gt;</Question><Tags>order</Tags>"
    found = topics(
        tmp_path,
        f'<?xml version="1.0" ?><Topics><Topic number="A.1">{body}</Topic>'
        f'<Topic number="B.1"><Formula_Id>q_1</Formula_Id><Latex>a&lt;b</Latex>{body}</Topic></Topics>',
    )
    title = "Is $a<b$ or $b > c$?"
    assert found == {"A.1": Topic(f"{title}\nI tried."), "B.1": Topic("a<b", True, title)}


def test_ntcir_topics(tmp_path):
    tex = (
        r'<m:semantics><m:ci>x</m:ci><m:annotation encoding="application/x-tex">\qvar{*1*}^%'
        "\n2</m:annotation></m:semantics>"
    )
    drawn = '<m:msqrt><mws:qvar name="y"/></m:msqrt>'
    found = topics(
        tmp_path,
        '<topics xmlns="http://ntcir-math.nii.ac.jp/" xmlns:m="http://www.w3.org/1998/Math/MathML" '
        'xmlns:mws="http://search.mathweb.org/ns">'
        f'<topic><num>T-1</num><query><formula id="f.0"><m:math>{tex}</m:math></formula></query></topic>'
        f"<topic><num>T-2</num><query><keyword>mean</keyword><formula><m:math>{drawn}</m:math></formula></query></topic>"
        "</topics>",
    )
    assert found == {"T-1": Topic(r"\qvar{*1*}^2", True), "T-2": Topic(r"mean, $\sqrt{\text{?y}}$")}
    assert all(as_query(topic).has_wildcards for topic in found.values())


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<Topics>", "not well-formed"), ("<html/>", "no ARQMath or NTCIR topic"), ("<t><topic/></t>", "no number")],
)
def test_bad_topics_say_why(tmp_path, text, cause):
    with pytest.raises(MathciteError, match=cause):
        topics(tmp_path, text)


def test_every_judged_document_counts_whatever_its_id_or_its_twin(tmp_path, empty):
    text = "every bounded monotone sequence of real numbers converges to its least upper bound"
    (tmp_path / "corpus.jsonl").write_text("\n".join(json.dumps({"_id": name, "text": text}) for name in "12"))
    (tmp_path / "queries.jsonl").write_text('{"_id": "1", "text": "monotone sequence"}')
    (tmp_path / "qrels.tsv").write_text("1 0 1 1\n1 0 2 1.0\n")
    assert evaluate(empty, read_set(tmp_path), ["words"]).measures["nDCG@10"] == 1
    with pytest.raises(MathciteError, match="from 1 to"):
        evaluate(empty, read_set(tmp_path), relevant=-1)
    (tmp_path / "qrels.tsv").write_text("1 0 1 99999999999999999999")
    with pytest.raises(MathciteError, match="at most"):
        read_set(tmp_path)
