"""The same model on the same word problems, asked directly and inside mathcite. It can be stopped and run again."""

import os
import random
import re
import statistics
import time
from fractions import Fraction
from functools import partial

from common import DATA, arguments, kept, read_rows

from mathcite import Agent, Library, parse
from mathcite.agent.models.budget import Budget
from mathcite.formulas.computing.domains import exact

SETS, EACH = ("word-svamp", "word-gsm8k-train"), 40
MODEL = os.environ.get("MATHCITE_MODEL", "local:HuggingFaceTB/SmolLM2-1.7B-Instruct")
DIRECTLY = '{}\nSolve it step by step, and end with "The answer is" and the number.'
NUMBER = r"-?\d[\d,]*(?:\.\d+)?"


def sample(name):
    rows = read_rows(DATA / "questions" / f"{name}.jsonl.gz")
    tuned_on = random.Random(99).sample(rows, 24)  # the prompt was chosen on these
    return random.Random(0).sample([row for row in rows if row not in tuned_on], EACH)


def directly(agent, question):
    text = agent.model.chat.invoke(DIRECTLY.format(question)).text
    numbers = re.findall(rf"answer is\W*?({NUMBER})", text) or re.findall(NUMBER, text)
    return Fraction(numbers[-1].replace(",", "")) if numbers else None, text


def inside(agent, question):
    answer = agent.ask(question)
    value = exact(parse(answer.result).opt) if answer.result else None
    return None if value is None else Fraction(int(value.p), int(value.q)), answer.text


def timed(ask, agent, question):
    start = time.perf_counter()
    return *ask(agent, question), time.perf_counter() - start


if __name__ == "__main__":
    options = arguments(__doc__, direct="only ask directly", inside="only ask inside mathcite")
    with Library(options.work / "libraries" / "empty") as library:
        agent = Agent(library, MODEL, budget=Budget(seconds=600))
        folder = options.work / "word problems" / re.sub(r"\W", "-", MODEL)
        for ask in [directly] * (not options.inside) + [inside] * (not options.direct):
            for name in SETS:
                right, declined, times = 0, 0, []
                for row in sample(name):
                    asking = partial(timed, ask, agent, row["question"])
                    value, text, seconds = kept(folder / ask.__name__ / row["id"], True, asking)
                    is_right = value == Fraction(row["answer"].replace(",", ""))
                    right, declined, times = right + is_right, declined + (value is None), [*times, seconds]
                    if options.show and not is_right:
                        print(f"{row['id']}: {row['question']} ({row['answer']})\n{text}\n")
                median = statistics.median(times)
                print(f"{ask.__name__}, {name}: {right} of {EACH} right, {declined} unanswered; median {median:.0f} s")
