"""A model's judgment of the reasoning in a piece of working. On the mathematics, the checker has the last word."""

import json
import re
from collections.abc import Sequence

from mathcite.agent.models.calling import Dialogue, ModelFailure, prompted
from mathcite.formulas.finding.prose import shorten
from mathcite.retrievers.showing.sources import as_text
from mathcite.retrievers.words import stems
from mathcite.tools.working.checker import Checker, concluded
from mathcite.tools.working.findings import Finding, Mark, Problem, Working

_VERDICT = re.compile(r"first wrong step\W*(?:is )?(?:step )?(\d{1,4}|none)", re.I)
_OPEN_TO_DOUBT = (Mark.UNCHECKED, Mark.CONSISTENT)


def judged(working: Working, steps: Sequence[str], problem: str, dialogue: Dialogue) -> Working:
    """It may find an earlier wrong step among those that the checker left open, and no more. Raises `ModelFailure`."""
    findings = list(working.steps)
    earlier = findings[: working.first_wrong_step]
    if not any(finding.mark in _OPEN_TO_DOUBT for finding in earlier):
        return working
    lines = [
        f"Step {number}: {json.dumps(step, ensure_ascii=False)}" for number, step in enumerate(steps[: len(earlier)], 1)
    ]
    text = "\n".join([f"Problem: {json.dumps(problem, ensure_ascii=False)}", *lines])
    reply = dialogue.reply(prompted("judge_steps", text), 600).text
    verdicts = list(_VERDICT.finditer(reply))
    if not verdicts:
        raise ModelFailure("gave no verdict")
    place = int(verdicts[-1][1]) - 1 if verdicts[-1][1].isdigit() else -1
    if not 0 <= place < len(earlier) or findings[place].mark not in _OPEN_TO_DOUBT:
        return working
    why = shorten(" ".join(reply[: verdicts[-1].start()].split()), 400)
    is_false = any(finding.mark == Mark.WRONG for finding in Checker(Problem(), is_strict=True).step(why))
    is_on_topic = set(stems(why)) & set(stems(text)) and not re.search(r"://|www\.", why)
    reason = (
        f"In the judgment of {as_text(dialogue.model.name, verbatim=True)}, which is unchecked, its reasoning is wrong."
    )
    reason += f" {as_text(why)}" if is_on_topic and not is_false else ""
    findings[place] = Finding(Mark.WRONG, reason, model=dialogue.model.name)
    return concluded(findings)
