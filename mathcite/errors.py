"""The errors that users can cause. Each message is complete without a traceback."""

import re


class MathciteError(Exception):
    """Something that the user can put right: a path, a question, a setting."""


class NotFound(MathciteError):
    """Nothing has that id or name."""


class Forbidden(MathciteError):
    """This user may not do that."""


class Unwritable(MathciteError):
    """The disk is full, or the folder can't be written to."""


class Unavailable(MathciteError):
    """A server that holds one of the indexes is down, or refuses."""


class TooFast(MathciteError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds  # to wait


class FormulaError(MathciteError, ValueError):
    """A formula that can't be read. Printing it shows a caret under the fault."""

    def __init__(self, problem: str, source: str, offset: int = 0) -> None:
        super().__init__(problem, source, offset)
        self.problem, self.source, self.offset = problem, source, offset

    def __str__(self) -> str:
        start = max(0, self.offset - 60)
        excerpt = re.sub(r"[\s\ud800-\udfff]", " ", self.source[start : start + 100])
        return f"{self.problem}\n  {excerpt}\n  {' ' * (self.offset - start)}^"
