"""What on a web page is the site's and not the text's."""

import re

from mathcite.sources.files.opening import Element
from mathcite.sources.markup.walker import text_of

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_NEVER = frozenset(
    "head title script style noscript template nav footer button select textarea input iframe svg canvas video audio "
    "object dialog dt-cite d-cite dt-byline d-bibliography del s strike".split()
)
_ROLES = frozenset(
    "navigation banner contentinfo complementary search dialog menu menubar toolbar doc-toc doc-pagebreak doc-noteref "
    "doc-backlink".split()
)
_NAME = re.compile(
    r"(?:^|[-_])(?:nav|navbar|navbox|navigation|sidebar|breadcrumbs?|toc|footer|cookies?|editsection|noprint|catlinks"
    r"|headerlink|anchorjs|permalink|autopermalink|social|share|sr-only|visually-hidden|meta-data|printfooter|votecell"
    r"|post-menu|post-signature|post-taglist|bottom-notice|d-none|dno|note_mark|tag_note|footnote-ref|footnote-back"
    r"|reflist|references|bibliography)(?:$|[-_])"
)
_ABOUT = ("tag-", "category-", "has-", "with-", "no-")  # classes that say what a post is about, or what is beside it
_HIDDEN = re.compile(r"display\s*:\s*none")
_REVEALED = re.compile("solution|proof|answer|hint|spoiler|collaps|knowl", re.IGNORECASE)
_FORMULA = re.compile(r"\\[(\[]|\$[^$\s][^$]*\$")


def main_content(root: Element) -> Element:
    """The part that the page itself calls its main one, or its one article."""
    mains = [each for each in root.iter("*") if each.tag == "main" or each.get("role") == "main"]
    content = max(mains, key=lambda each: len(text_of(each)), default=root)
    articles = [each for each in content.iter("article") if next(each.iterancestors("article"), None) is None]
    return articles[0] if len(articles) == 1 and 2 * _count(articles[0], "p") > _count(content, "p") else content


def _count(element: Element, *tags: str) -> int:
    return sum(1 for _ in element.iter(*tags))


def _has_mathematics(element: Element) -> bool:
    """In its running text: a formula in a link may be a heading's, in a table of contents."""
    blocks = (each for each in element.iter("p", "li") if each.find("a") is None or (each.text or "").strip())
    return any(_count(each, "math", "mjx-container") or _FORMULA.search(text_of(each)) for each in blocks)


def is_furniture(element: Element, tag: str, is_within: bool) -> bool:
    """With `is_within`, it is inside the main content, where a header or an aside is the text's own."""
    classes, identifier = element.get("class", "").split(), element.get("id", "")
    if tag in _NEVER or element.get("role") in _ROLES or "Headertext" in classes:  # LibreTexts' macros
        return True
    if _HIDDEN.search(element.get("style", "")) or element.get("hidden") == "":
        return not (_REVEALED.search(f"{classes} {identifier}") or _has_mathematics(element))
    if tag in ("header", "aside") and not is_within:
        return not ([*element.iterancestors("article", "section")] or _has_mathematics(element))
    if tag in ("html", "body", "main"):
        return False
    names = [name for name in classes if not name.startswith(_ABOUT)]
    # A section's id is made from its heading, which may be about anything.
    names += [identifier] * (tag in ("div", "ul") and "section" not in classes)
    return any(map(_NAME.search, names)) and _count(element, "p") < 8 and not _has_mathematics(element)


def is_only_links(element: Element) -> bool:
    return (
        element.tag in ("ul", "ol", "div")
        and len(element) > 1
        and all(each.tag in ("li", "a") for each in element)
        and _count(element, "a") > 0
        and not _count(element, "math", "dt-math")
        and "".join(text_of(element).split()) == "".join("".join(map(text_of, element.iter("a"))).split())
    )
