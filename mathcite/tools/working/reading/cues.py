"""What the words around a formula say of it."""

import re
from enum import Flag, auto


class Cue(Flag):
    NONE = 0
    BARE = auto()  # the step is nothing but mathematics
    DERIVED = auto()  # said to follow from what came before
    REWRITES = auto()  # said to be another form of the same thing
    REARRANGES = auto()  # said to be the last equation, with the same done to both sides
    SUPPOSED = auto()  # a case, a trial or a definition
    DOUBTED = auto()  # denied, or only being tested
    CHOSEN = auto()  # some solutions are set aside, with a reason
    ROUNDED = auto()
    RESULT = auto()
    PERCENT = auto()
    CONVERTED = auto()  # its units may differ from side to side
    CONTINUES = auto()  # the last expression, in another form
    RESTATES = auto()  # the whole problem, in another form


_BEFORE = {
    Cue.DERIVED: r"\b(?:simplif\w+|solv\w+|subtract\w*|add(?:ing)?|divid\w+|multiply\w*|combin\w+|rearrang\w+|expand\w*"
    r"|distribut\w+|factor\w*|isolat\w+|substitut\w+|plug\w*|cross|cancel\w*|squar(?:e|ing) both|both sides|gives?|get"
    r"|yields?|becomes?|so|thus|hence|therefore|leads? to|reduces?|implies|means|calculate|collect\w*|mov(?:e|ing)"
    r"|rewrit\w+|equivalent|or)\b",
    Cue.REWRITES: r"\b(?:simplif\w+|expand\w*|distribut\w+|factor(?:s|ed|ing|i[sz]\w+)?|rewrit\w+|identity"
    r"|combin\w+ like|multipl\w+ out)\b",
    Cue.REARRANGES: r"\b(?:simplif\w+|expand\w*|distribut\w+|factor(?:s|ed|ing)|rewrit\w+|rearrang\w+|equivalent"
    r"|like terms|both sides|cross.multipl\w+|to one side|which implies)\b",
    Cue.SUPPOSED: r"\b(?:let(?!['’]s| us)|if|suppos\w+|assum\w+|case|cases|when|try|trying|test\w*|defin\w+|denot\w+"
    r"|where|set|setting|choos\w+|example|similarly|other|another|second equation|either|consider\w*|form|formula)\b"
    r"|\b(?:for|at|with)\W*$",
    Cue.DOUBTED: r"\b(?:not|cannot|never|whether|false|incorrect\w*|wrong\w*|mistake\w*|check\w*|verify\w*|would"
    r"|contradict\w*)\b|n['’]t\b",
    Cue.CHOSEN: r"\b(?:since|because|positive|negative|reject\w*|discard\w*|must be|valid|extraneous|only|as)\b",
    Cue.ROUNDED: r"\b(?:about|approx\w*|round\w*|nearest|roughly|around|estimat\w+)\b",
    Cue.RESULT: r"\b(?:answers?|results?|solutions?)(?: is| are| would be|:)\W*$",
    Cue.RESTATES: r"^\W*this (?:equation|problem) can be (?:re)?written as\W*$",
    Cue.CONTINUES: r"(?:^\W*|\b(?:so|and) )(?:this|that|it|which) (?:is equal to|equals|simplifies to|"
    r"becomes|reduces to)\W*$|^\W*(?:so )?the (?:derivative|integral|limit) is\W*$",
}
_AFTER = {
    Cue.DOUBTED: r"\W*\?|.{0,70}?\b(?:false|not|no|wrong|incorrect|impossible|absurd|contradict\w+|fails?|invalid"
    r"|extraneous|mistake|error|never|cannot|\w+n['’]t)\b",
    Cue.ROUNDED: r".{0,30}?\b(?:round\w*|approx\w*|remainder|r ?\d|left over|nearest|d\.?p|s\.?f|decimal places?)\b",
    Cue.CHOSEN: r".{0,20}?\b(?:since|because|as|reject\w*|only)\b",
}


def cues_in(before: str, after: str) -> Cue:
    cues = Cue.NONE
    for cue, pattern in _BEFORE.items():
        cues |= cue if re.search(pattern, before, re.I) else Cue.NONE
    for cue, pattern in _AFTER.items():
        cues |= cue if re.match(pattern, after, re.I | re.S) else Cue.NONE
    return cues
