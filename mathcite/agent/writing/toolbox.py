"""The tools that a model can call, natively or by writing a line such as `search: Bayes' theorem`."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage

from mathcite.agent.analysis import work_on
from mathcite.agent.understanding import understand
from mathcite.agent.writing.backing import text_of
from mathcite.errors import MathciteError
from mathcite.formulas.finding.prose import shorten
from mathcite.prompts import load_prompt
from mathcite.retrievers.hits import Hit
from mathcite.tools.compare import compare
from mathcite.tools.plotting import Plot, drawn

MOST_CALLS = 3  # in one turn
_MOST_SOURCES, _PASSAGE, _LONGEST_ARGUMENT = 8, 1200, 500
_DESCRIPTIONS = dict(line.split(": ", 1) for line in load_prompt("tools").splitlines())
TOOLS: list[dict[str, Any]] = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": description,
            "parameters": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
        },
    }
    for name, description in _DESCRIPTIONS.items()
]
_LINE = re.compile(rf"^\W*({'|'.join(_DESCRIPTIONS)}): *(\S.*)$", re.M)


class Call(NamedTuple):
    tool: str
    text: str


def calls_in(reply: AIMessage) -> list[Call]:
    calls = [Call(call["name"], " ; ".join(map(str, call["args"].values()))) for call in reply.tool_calls]
    if not calls and is_calling(reply.text):
        calls = [Call(*found.groups()) for found in _LINE.finditer(reply.text)]
    known = [
        Call(tool, text[:_LONGEST_ARGUMENT].strip()) for tool, text in calls if tool in _DESCRIPTIONS and text.strip()
    ]
    return list(dict.fromkeys(known))[:MOST_CALLS]


def is_calling(text: str) -> bool:
    return bool(_LINE.match(text))


class Toolbox:
    def __init__(self, sources: Sequence[Hit], search: Callable[[str], list[Hit]]) -> None:
        self.sources, self._search = list(sources), search
        self.plots: list[Plot] = []

    def listed(self, start: int = 0) -> str:
        """Each passage is one line in quotation marks, which no text inside it can end."""
        texts = (" ".join(shorten(text_of(hit), _PASSAGE).replace('"', "'").split()) for hit in self.sources[start:])
        return "\n".join(f'[{number}] "{text}"' for number, text in enumerate(texts, start + 1))

    def run(self, call: Call) -> str:
        try:
            if call.tool == "search":
                return self._searched(call.text)
            if call.tool == "compare":
                a, _, b = call.text.partition(";")
                verdict = compare(a.strip(), b.strip())
                return f"{verdict.relation}: {verdict.reason}"
            is_plot = call.tool == "plot" and not call.text.lower().startswith("plot")
            findings = work_on(understand("plot " * is_plot + call.text))
        except MathciteError as error:
            return f"Error: {error}"
        if findings.solution and findings.solution.curve:
            self.plots.append(drawn(findings.solution.curve))
        return (
            findings.solution.statement
            if findings.solution
            else findings.verdict.reason
            if findings.verdict
            else "No result."
        )

    def _searched(self, query: str) -> str:
        start, known = len(self.sources), {hit.text for hit in self.sources}
        self.sources += [hit for hit in self._search(query) if hit.text not in known][: max(0, _MOST_SOURCES - start)]
        return self.listed(start) or "Nothing new was found."
