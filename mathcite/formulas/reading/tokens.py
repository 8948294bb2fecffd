"""TeX's tokens, and a stream to take arguments from."""

import re
from collections.abc import Iterable

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\s+|.", re.DOTALL)


def tokenize(latex: str) -> list[str]:
    return _TOKEN.findall(latex)


def is_word_command(token: str) -> bool:
    return token[:1] == "\\" and token[1:].isalpha()


def join(tokens: Iterable[str]) -> str:
    """Tokens as text, with a space wherever a command would otherwise swallow a letter."""
    parts, after_command = [], False
    for token in tokens:
        if token:
            if after_command and token[0].isalpha():
                parts.append(" ")
            parts.append(token)
            after_command = token[0] == "\\" and token[1:].isalpha()
    return "".join(parts)


class Stream:
    """Tokens read from the front, onto which a macro's body can be pushed back."""

    def __init__(self, tokens: list[str]) -> None:
        self.rest = tokens[::-1]

    def __bool__(self) -> bool:
        return bool(self.rest)

    def take(self) -> str:
        return self.rest.pop() if self.rest else ""

    def push(self, tokens: list[str]) -> None:
        self.rest += tokens[::-1]

    def peek(self, ahead: int = 0) -> str:
        """A coming token, not counting spaces."""
        for token in reversed(self.rest):
            if not token.isspace():
                if not ahead:
                    return token
                ahead -= 1
        return ""

    def skip_spaces(self) -> None:
        while self.rest and self.rest[-1].isspace():
            self.rest.pop()

    def accept(self, token: str) -> bool:
        if self.peek() != token:
            return False
        self.skip_spaces()
        self.rest.pop()
        return True

    def until(self, closing: str, opening: str = "") -> list[str]:
        """The tokens before the `closing` that isn't nested, which is consumed."""
        taken: list[str] = []
        depth = 0
        while self.rest:
            token = self.rest.pop()
            if token == closing and depth <= 0:
                break
            depth += (token in ("{", opening)) - (token == "}" or (token == closing and bool(opening)))
            taken.append(token)
        return taken

    def argument(self) -> list[str]:
        """A braced group's contents, or else one token."""
        self.skip_spaces()
        if not self.rest or self.rest[-1] == "}":
            return []
        token = self.rest.pop()
        return self.until("}") if token == "{" else [token]

    def optional(self) -> list[str] | None:
        return self.until("]") if self.accept("[") else None
