"""Understand: a question's formulas, tuples and keywords, and what is being asked."""

import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from mathcite.agent.phrasing import FILLER, F, Wording, read_wording, tasks
from mathcite.errors import FormulaError
from mathcite.formulas.tree import BLANK, Node, relation
from mathcite.formulas.variables import free_variables
from mathcite.retrievers.following.numbers import without_label
from mathcite.retrievers.query import Query, read_query
from mathcite.tools.assumptions import ADJECTIVE, Assumptions
from mathcite.tools.solver.operations import OPERATIONS
from mathcite.tools.solver.task import Task


class Intent(Enum):
    COMPARE = auto()  # is A the same as B?
    IMPLY = auto()  # does A imply B?
    VERIFY = auto()  # is it true that …?
    WHY = auto()
    DEFINE = auto()
    LOOK_UP = auto()


@dataclass(frozen=True)
class Question:
    query: Query
    intent: Intent = Intent.LOOK_UP
    pair: tuple[Node, Node] | None = None  # what is to be compared
    claim: Node | None = None  # a statement that is the whole of what is asked about, so that it can be checked
    assumptions: Assumptions = field(default_factory=Assumptions)
    tasks: tuple[Task, ...] = ()
    error: FormulaError | None = None  # in a formula that was to be computed or checked
    is_negated: bool = False  # "isn't it …?", to which a bare yes or no would be ambiguous
    is_calculation: bool = False  # it opens with a verb such as "solve", whether or not the rest was understood

    @property
    def is_word_problem(self) -> bool:
        """Whether it tells of some quantities, and asks for another."""
        text, formulas = self.query.text, self.query.formulas
        is_told = len(text.split()) >= 10 and len(_QUANTITY.findall(text)) >= 2 and bool(_ASKS_AN_AMOUNT.search(text))
        is_plain = all(
            len(found.span.source) < 25 and "\\" not in found.span.source.replace("\\%", "") for found in formulas
        )
        return is_told and is_plain and self.intent != Intent.WHY and not _THEORY.search(text)

    @property
    def formulas(self) -> list[Node]:
        """What a passage might entail, largest first."""
        if self.claim is not None:
            return [self.claim]
        trees = [found.formula.opt for found in self.query.formulas if found.formula and found.formula.opt]
        return sorted(trees, key=lambda tree: -tree.size)[:3]


_SAME = r"(?:the same(?: thing)? as|equal to|equivalent to|identical to|the same|equal|equivalent|equals|identical)"
_PAIRS = [
    (Intent.COMPARE, rf"(?:is|does|do|are) {F} (?:always |really |just )?(?:{_SAME}|simplify to|reduce to) {F}"),
    (Intent.COMPARE, rf"(?:is|are) {F} and {F} (?:always |really )?{_SAME}(?: thing)?"),
    (Intent.COMPARE, rf"compare {F} (?:and|with|to) {F}"),
    (Intent.IMPLY, rf"does {F} (?:always )?(?:imply|mean|entail)(?: that)? {F}"),
    (Intent.IMPLY, rf"(?:is|does) {F} (?:a (?:solution|root) (?:of|to)|satisfy|solve) (?:the equation )?{F}"),
    (Intent.IMPLY, rf"if {F} (?:then )?(?:is|does it follow that|must|is it true that) {F}"),
]
_WHY = re.compile(
    r"\b(?:why|prove|proof|proving|show that|do (?:you|i|we) show|deriv(?:e|ed"
    r"|ation)|justif\w+|comes? from|how come|factor from)\b",
    re.I,
)
_VERIFY = re.compile(r"(?:is|are|does|do|check|verify)\b|.*\b(?:true|correct|right)$")
_DEFINE = re.compile(
    r"\W*(?:what(?: is|'s|’s|s| are) (?:meant by |the (?:definition|meaning) "
    r"of )?|define |state |definition of |explain |what does )"
    r"(?:an? |the )?[^?]{1,60}?(?: mean)?\W*",
    re.I,
)
_CALCULATE = re.compile(
    r"\W*(?:solve|evaluate|simplify|expand|factor\w*|differentiate|integrate|compute|calculate|lim)", re.I
)
_NEGATIONS = {
    "isnt": "is",
    "doesnt": "does",
    "arent": "are",
    "false that": "true that",
    "not equal": "equal",
    "not the same": "the same",
    "different from": "equal to",
}
_ABOUT_A_CLAIM = FILLER | set(
    "why prove proof show check verify true correct right really always hold "
    "holds identity inequality formula come comes from "
    "explain all every any real number numbers whether valid in general we have".split()
)
_QUANTITY = re.compile(
    r"(?<![\w^_{.=(])\.?\d[\d,.]*|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|forty|fifty|sixty|hundred|dozen|half|twice|double[sd]?|triple[sd]?|thrice|third|quarter|week|year)\b",
    re.I,
)
_ASKS_AN_AMOUNT = re.compile(
    r"\bhow (?!(?:do|does|can|could|to|is|are|would|should)\b)\w+|[.,!] +(?:\w+ )?what\b(?! is it\b)"
    r"|(?<!do i )\b(?:calculate|find|determine)\b"
    r"|\bwhat (?:is|was|will|percent\w*)\b.*\bif\b",
    re.I,
)
_THEORY = re.compile(
    r"\b(?:theorem|lemma|subgroups?|polynomials?|matri(?:x|ces)|functions?|converge\w*|sequences?|integrals?|derivatives?"
    r"|formula|distributions?|variance|random variables?|vectors?|called|symbol)\b",
    re.I,
)
_STATEMENTS = ("relation", "chain", "modulo")


def understand(text: str) -> Question:
    query = read_query(without_label(text))
    defined = _DEFINE.fullmatch(query.text)
    intent = Intent.WHY if _WHY.search(query.prose) else Intent.DEFINE if defined else Intent.LOOK_UP
    question = Question(query, intent, is_calculation=bool(query.formulas and _CALCULATE.match(query.text)))
    try:
        wording = read_wording(query.text)
    except FormulaError:
        # In a longer question the words may be enough; in a short one, the formula is the question.
        error = next((found.error for found in query.formulas if found.error), None)
        return replace(question, error=error if len(set(query.keywords)) <= 3 else None)
    if wording is None or not wording.formulas:
        return question
    text, assumptions = _without_assumptions(wording)
    text, negations = re.subn(
        rf"\b(?:{'|'.join(_NEGATIONS)})\b", lambda found: _NEGATIONS[found[0]], text.replace("true or false", "check")
    )
    checked = _about_formulas(replace(question, assumptions=assumptions, is_negated=bool(negations)), text, wording)
    if checked:
        return checked
    found = tuple(tasks(wording))
    # "The inverse of AB" asks for a rule. With small letters in it, a named operation is one to carry out.
    is_named = any(re.search(rf"\b(?:{OPERATIONS[task.operation].asked_by or '$^'})\b", wording.text) for task in found)
    is_concrete = not any(part.text.isupper() for tree in wording.formulas for part in tree.walk())
    return replace(question, tasks=found, is_calculation=question.is_calculation or (is_named and is_concrete))


def _without_assumptions(wording: Wording) -> tuple[str, Assumptions]:
    """The wording less its clauses like "for x > 0" and "where n is an integer", and what those say."""
    assumptions = Assumptions()
    lead = r"(?:(?:for|when|where|assuming|provided|given|with|(?<=. )if)(?: that| all| every| any)?|and)"
    kinds, names = rf"(?P<kinds>(?:(?:{ADJECTIVE})s? ?)+)", r"(?P<names>§\d+(?:(?: and)? §\d+)*?)"
    everything = [name for tree in wording.formulas for name in free_variables(tree)]

    def typed(found: re.Match[str]) -> str:
        trees = wording.trees(re.findall(F, found["names"] or ""))
        letters = [part for tree in trees for part in (tree.children if tree.kind == "list" else [tree])]
        if (
            len(trees) == 1
            and trees[0].kind == "relation"
            and trees[0].text != "="
            and not trees[0].children[0].children
        ):
            assumptions.add(trees[0])  # for every integer n ≥ 1
            letters = [trees[0].children[0]]
        if not found["names"]:
            letters = [name for name in everything if name.text.isupper() or "matri" not in found["kinds"]]
            if "vector" in found["kinds"]:  # products of vectors are not told apart from those of numbers
                return found[0]
        return " " if assumptions.add_words(letters, found["kinds"].split()) else found[0]

    def stated(found: re.Match[str]) -> str:
        trees = wording.trees(re.findall(F, found[0]))
        is_condition = all(
            tree.kind in (*_STATEMENTS, "list") and tree.size < max(t.size for t in wording.formulas) for tree in trees
        )
        return " " if is_condition and all(map(assumptions.add, trees)) else found[0]

    text = wording.text.replace("non ", "non")
    text = re.sub(rf"\b(?:{lead}|if) {names} (?:(?:is|are) )?(?:an? )?{kinds}\b", typed, text)
    text = re.sub(rf"\b{lead} (?:an? )?{kinds}(?:{names}(?!\S)(?! and §| §))?", typed, text)
    text = re.sub(rf"\b(?!and){lead} §\d+(?: and §\d+)*", stated, text)
    return " ".join(text.split()), assumptions


def _about_formulas(question: Question, text: str, wording: Wording) -> Question | None:
    """The question as a comparison or a claim, if it is nothing more than that."""
    for intent, pattern in _PAIRS:
        found = re.search(pattern, text)
        if found and set(text.replace(found[0], " ").split()) <= _ABOUT_A_CLAIM:
            left, right = wording.trees(found.groups())
            stated = [tree.kind in (*_STATEMENTS, "logic", "list") for tree in (left, right)]
            if intent == Intent.IMPLY and not all(stated):
                continue
            claim = None if any(stated) else relation("=", left, right)
            if question.intent == Intent.WHY and claim is not None:
                return replace(question, claim=claim)
            return replace(question, intent=intent, pair=(left, right), claim=claim)
    trees, words = wording.trees(re.findall(F, text)), set(re.sub(F, " ", text).split())
    if len(trees) != 1 or trees[0].kind not in _STATEMENTS or BLANK in trees[0].children or not words <= _ABOUT_A_CLAIM:
        return None
    if question.intent == Intent.WHY:
        return replace(question, claim=trees[0])
    if _VERIFY.match(text):
        return replace(question, intent=Intent.VERIFY, claim=trees[0])
    # By itself, an equation may be one to solve or an identity to check.
    return replace(question, claim=trees[0], tasks=tuple(tasks(wording))) if not words else None
