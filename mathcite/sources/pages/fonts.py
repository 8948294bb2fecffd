"""What a font's name says of its glyphs, and what TeX's mathematical fonts have where they name no character."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from mathcite.formulas.symbols import SAME_GLYPH


class Style(Enum):
    ROMAN = auto()
    ITALIC = auto()
    BOLD = auto()
    TYPED = auto()
    MATH = auto()  # used for nothing but mathematics


class Font(NamedTuple):
    style: Style
    codes: str = ""  # its characters, by their codes
    alphabet: str = ""  # the command for its letters
    is_extension: bool = False  # large signs, which hang below their baseline


_CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
# Pieces of tall brackets are given as the whole bracket. `¦` is an upright piece that several share, and `¤` nothing.
EXTENSION = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/∖()()[]⌊⌋⌈⌉{}⟨⟩/∖()[]⌊⌋⌈⌉{}⟨⟩/∖/∖()⌈⌉⌊⌋¦¦{}{}{}¦¦()¦¦⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}"
    "√√√√√¦√¦↑↓⏟⏟⏟⏟⇑⇓"
)
_SYMBOLS = (
    "−⋅×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘∙≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338↦∀∃¬∅ℜℑ⊤⊥ℵ"
    f"{_CAPITALS}∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{{}}⟨⟩|‖↕⇕∖≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"
)
_ITALIC = (
    f"ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁↪↩▷◁0123456789.,</>⋆∂{_CAPITALS}♭♮♯⌣⌢ℓ{_CAPITALS.lower()}ıȷ℘\u20d7⁀"
)
_AMS_A = (
    "⊡⊞⊠□■⋅◊⧫↻↺⇌⇋⊟⊩⊪⊨↠↞⇇⇉⇈⇊↾⇂↿⇃↣↢⇆⇄↰↱⇝↭↫↬≗≿≳⪆⊸∴∵≑≜≾≲⪅⪕⪖⋞⋟≼≦⩽≶‵−≓≒≽≧⩾≷⊏⊐⊳⊲⊵⊴★≬▼▶◀→←△▲▽≖⋚⋛⪋⪌¥⇛⇚✓⊻⊼⩞∠∡∢∝⌣⌢⋐⋑⋓⋒⋏⋎⋋⋌⫅⫆≏≎⋘⋙"
    "⌜⌝®Ⓢ⋔∔∽⋍⌞⌟✠∁⊺⊚⊛⊝"
)
_AMS_B = (
    f"≨≩≰≱≮≯⊀⊁≨≩≰≱⪇⪈⋠⋡⋨⋩⋦⋧≰≱⪵⪶⪹⪺⪉⪊≁≇╱╲⊊⊋⊈⊉⫋⫌⫋⫌⊊⊋⊈⊉∦∤∤∦⊬⊮⊭⊯⋭⋬⋪⋫↚↛⇍⇏⇎↮⋇∅∄{_CAPITALS}ˆˆ˜˜¤Ⅎ⅁¤¤¤¤℧ð≂ℶℷℸ⋖⋗⋉⋊∣∥∖∼≈≊⪸⪷↶↷ϝϰkℏℏ϶"
)
_ROMAN = f"ΓΔΘΛΞΠΣΥΦΨΩﬀﬁﬂﬃﬄıȷ`´ˇ˘¯˚¸ßæœøÆŒØ{''.join(map(chr, range(32, 127)))}¨"
# Bitmap fonts have no name. TeX's two encodings for text keep their ligatures in different places.
_NAMELESS = f"`´ˆ˜¨˝˚ˇ˘¯˙ﬀﬁﬂﬃﬄ“”„«»–—¤¤ıȷﬀﬁﬂﬃﬄ{_ROMAN[32:]}"
_FONTS = (
    (r"cmex|mathextension|[tp]xex|mtex|euex|lmex", Font(Style.MATH, EXTENSION, is_extension=True)),
    (r"cmb?sy|mathsymbols|[tp]xb?sy(?![a-z])|[tp]xsys|mtsy|lmsy", Font(Style.MATH, _SYMBOLS, "mathcal")),
    (r"cmmib|mathitalic\d*-bold|[tp]xbmi", Font(Style.MATH, _ITALIC, "boldsymbol")),
    (r"cmmi|mathitalic|[tp]xmi|mtmi|lmmi|pazomath(?!black)|eur[mb]|mathmi", Font(Style.MATH, _ITALIC)),
    (r"msam|[tp]xsya", Font(Style.MATH, _AMS_A)),
    (r"msbm|[tp]xsyb|bbm|dsrom|bbold|blackboard|katex_ams", Font(Style.MATH, _AMS_B, "mathbb")),
    (r"euf[mb]|katex_fraktur", Font(Style.MATH, "", "mathfrak")),
    (r"rsfs|eus[mb]|katex_(?:cali|script)", Font(Style.MATH, "", "mathcal")),
    (r"math|katex_size|^symbol|standardsym|opensymbol|stmary|wasy|lasy", Font(Style.MATH)),
    (r"cmi?tt|sftt|mono|courier|nimbusmon|consol|typewriter", Font(Style.TYPED, _ROMAN)),
    (r"bold|black|demi|-medi|cm(ss)?bx|cmb\d|sf(bx|sx|bi)|cmcsc|sfcc|caps", Font(Style.BOLD, _ROMAN)),
    (r"ital|obli|slant|-it$|cm(ti|sl|ssi)|sf(ti|sl|si)", Font(Style.ITALIC, _ROMAN)),
    (r"^cm|^lm", Font(Style.ROMAN, _ROMAN)),
    (r"^$", Font(Style.ROMAN, _NAMELESS)),
)
# Adobe's private characters for the pieces of tall brackets, Unicode's own, KaTeX's for a negation, and look-alikes.
_SPELLINGS = str.maketrans(
    {chr(0xF8EB + place): sign for place, sign in enumerate("(¦(⌈¦⌊{{{¦¦)¦)⌉¦⌋}}}")}
    | dict(zip("⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎪⎫⎬⎭", "(¦()¦)⌈¦⌊⌉¦⌋{{{¦}}}", strict=True))
    | {
        "\ue020": "\u0338",
        "\x02": "-",
        "\ufffe": "-",
        "\u00ad": "-",
        "\u2126": "Ω",
        "∆": "Δ",
        "µ": "μ",
        "ℎ": "h",
        "\u2329": "⟨",
        "\u232a": "⟩",
    }
)
_IN_MATH = {"ǫ": "ϵ", "\u033a": "ϱ", "◦": "∘", "∥": "‖", "∣": "|", "-": "−", "\\": "∖", "·": "⋅", "•": "∙"}
_ALPHABETS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "FRAKTUR": "mathfrak", "BOLD": "mathbf"}


@lru_cache(maxsize=1024)
def font_named(name: str) -> Font:
    plain = name.rpartition("+")[2].lower()
    return next((font for pattern, font in _FONTS if re.search(pattern, plain)), Font(Style.ROMAN))


@lru_cache(maxsize=8192)
def character(code: int, is_unnamed: bool, font: Font) -> tuple[str, Style]:
    """The glyph as a character or a command, and its style. With `is_unnamed`, `code` is only its place in the font."""
    if (is_unnamed or font.is_extension) and code < len(font.codes):
        text = font.codes[code]
    else:
        text = chr(code).translate(_SPELLINGS) if 1 < code < 0x110000 and not 0xD800 <= code < 0xE000 else "\ufffd"
    if "\U0001d400" <= text <= "\U0001d7ff":
        name, plain = unicodedata.name(text, ""), unicodedata.normalize("NFKC", text)
        alphabet = next((command for word, command in _ALPHABETS.items() if word in name), "")
        plain = {"𝜖": "ϵ", "𝜙": "ϕ", "𝜗": "ϑ", "𝜚": "ϱ"}.get(text, plain)
        return rf"\{alphabet}{{{plain}}}" if alphabet else plain, Style.MATH
    if font.style == Style.MATH:
        text = _IN_MATH.get(text, text)
        return rf"\{font.alphabet}{{{text}}}" if font.alphabet and text.isalpha() and text <= "ω" else text, Style.MATH
    if (unicodedata.category(text) == "Sm" and text not in "+=<>|~") or text in "ΓΔΘΛΞΠΣΥΦΨΩℕℤℚℝℂ′⟨⟩":
        return SAME_GLYPH.get(text, text), Style.MATH
    return unicodedata.normalize("NFKC", text) if "ﬀ" <= text <= "ﬆ" else text, font.style
