"""A class of 80, each asking every 20 seconds for two minutes, while a book is uploaded and /health is watched.

python benchmarks/classroom.py [--page] [--hints] [--together]
"""

import asyncio
import json
import os
import random
import re
import secrets
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import httpx
from common import DATA, arguments, collection_library, read_rows

LEARNERS, EVERY, SECONDS = 80, 20, 120
SESSIONS = {}
COLLECTION, UPLOAD = "statproofbook", DATA / "library" / "active-calculus.tar.xz"


def questions():
    """No question is asked twice, so that no cache helps."""
    own = Path(__file__).parent / "questions"
    paths = [
        *sorted(own.glob("*/*.jsonl")),
        *(DATA / "asking" / f"{name}.jsonl" for name in ("calculations", "library-questions")),
    ]
    texts = sorted({row["question"] for path in paths for row in read_rows(path)})
    college = [row["question"] for row in read_rows(DATA / "questions" / "college.jsonl.gz")]
    count, chooser = LEARNERS * SECONDS // EVERY, random.Random(0)
    chosen = chooser.sample(texts, 3 * count // 4) + chooser.sample(college, count // 4)
    chooser.shuffle(chosen)
    return chosen


async def through_the_api(client, question, _):
    reply = await client.post("/v1/ask", json={"question": question, "conversation": "class"})
    return reply.status_code == 200 or reply.text


async def through_the_page(client, question, function):
    """As the page's script sends it, after fetching the page the first time."""
    if client not in SESSIONS:
        (await client.get("/")).raise_for_status()
    session = SESSIONS.setdefault(client, secrets.token_hex(6))
    body = {"data": [None, [], None, "anyone"], "event_data": {"text": question}, "fn_index": function}
    (await client.post("/gradio_api/queue/join", json=body | {"session_hash": session})).raise_for_status()
    async with client.stream("GET", "/gradio_api/queue/data", params={"session_hash": session}) as events:
        async for line in events.aiter_lines():
            if line.startswith("data:") and (event := json.loads(line[5:]))["msg"] == "process_completed":
                return (event["success"] and "<footer>" in json.dumps(event["output"])) or line[:300]


def watch_health(address):
    """In a process of its own, so that the class's client doesn't delay it."""
    times = []
    with httpx.Client(base_url=address, trust_env=False) as client:
        client.get("/health")
        os.set_blocking(0, False)
        while sys.stdin.buffer.read(1) != b"":
            started = time.perf_counter()
            client.get("/health").raise_for_status()
            times.append(time.perf_counter() - started)
            time.sleep(0.05)
    print(json.dumps(times))


async def lesson(address, token, options):
    def client_of(secret):
        return httpx.AsyncClient(
            base_url=address, headers={"authorization": f"Bearer {secret}"}, timeout=300, trust_env=False
        )

    teacher, asked, times, outcomes = client_of(token), questions(), [], Counter()
    names = [f"learner {number}" for number in range(LEARNERS)]
    clients = [
        client_of(each["token"]) for each in (await teacher.post("/v1/class/learners", json={"learners": names})).json()
    ]
    await teacher.put("/v1/class", json={"hints_only": options.hints})
    function = next(
        each["id"] for each in (await teacher.get("/config")).json()["dependencies"] if each["api_name"] == "ask"
    )

    turns = [asyncio.Lock() for _ in clients]

    async def ask(number, question):
        await asyncio.sleep(EVERY * (number // LEARNERS if options.together else number / LEARNERS))
        started = time.perf_counter()
        try:
            way = through_the_page if options.page else through_the_api
            async with turns[number % LEARNERS]:  # a page has one stream
                outcome = await way(clients[number % LEARNERS], question, function)
            outcomes[outcome] += 1
        except httpx.HTTPError as error:
            outcomes[repr(error)] += 1
        times.append(time.perf_counter() - started)

    health = subprocess.Popen([sys.executable, __file__, address], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    await asyncio.sleep(2)
    job = (await teacher.post("/v1/documents", files={"file": (UPLOAD.name, UPLOAD.read_bytes())})).json()
    await asyncio.gather(*(ask(number, question) for number, question in enumerate(asked)))
    waits, job = json.loads(health.communicate()[0]), (await teacher.get(f"/v1/jobs/{job['id']}")).json()
    print(f"{outcomes.pop(True, 0)} of {len(asked)} answered; errors: {dict(outcomes) or 'none'}")
    for name, seconds in (("answers", times), ("/health", waits)):
        usual, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
        print(f"{name}, {len(seconds)}: median {usual:.3f} s, 95% within {slow:.3f} s, longest {max(seconds):.3f} s")
    print(f"the upload at the end: {job['state']}, {job['stage']} {job['done']} of {job['total']}")


def main():
    options = arguments(
        __doc__, page="ask through the page", hints="in hints-only mode", together="all ask at the same moment"
    )
    with collection_library(COLLECTION, options.work) as library:
        shutil.rmtree(folder := options.work / "classroom", ignore_errors=True)
    shutil.copytree(library.folder, folder)
    token = secrets.token_hex()
    command = [sys.executable, "-m", "mathcite", "serve", "--library", folder, "--port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"MATHCITE_TOKEN": token}
    ) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            asyncio.run(lesson(address, token, options))
        finally:
            server.terminate()
            print(server.stderr.read(), end="")


if __name__ == "__main__":
    watch_health(sys.argv[1]) if sys.argv[1:2] and sys.argv[1].startswith("http") else main()
