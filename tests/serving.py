"""A real `mathcite serve`, on a library of its own."""

import os
import re
import subprocess
import sys
import threading
import time

import httpx

OWNER, GUEST = "the owner's", "only to ask"
PLANTED = """A quokka is <script>alert(1)</script> ![x](http://elsewhere.example/x.png) and
[a link](javascript:alert(3)), with
$\\text{<script>alert(4)</script>} + q^2 < q$ and $\\unheardof{q}$, {{value}} ${alert(2)}.
"""
HOMEWORK = """# Wombats

**Exercise.** Count the wombats if $w + 17 = 4242$.

**Solution.** There are $w + 17 - 17 = 4225$ wombats.

**Exercise.** Count the wombats again. Answer: 4225.
"""


class Server:
    def __init__(self, folder, *options, **variables):
        self.folder, self._options, self.log, self.port = folder, options, [], 0
        self._environment = os.environ | {f"MATHCITE_{name}": value for name, value in variables.items()}

    def __enter__(self):
        command = [sys.executable, "-m", "mathcite", "serve", "--library", self.folder, "--port", str(self.port)]
        self._process = subprocess.Popen(
            [*command, *self._options], stderr=subprocess.PIPE, text=True, env=self._environment
        )
        for line in self._process.stderr:
            if found := re.search(r"is at (http://\S+:(\d+))", line):
                self.address, self.port = found[1], int(found[2])
                threading.Thread(target=self.log.extend, args=[self._process.stderr], daemon=True).start()
                return self
            self.log.append(line)
        raise AssertionError("".join(self.log))

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait(30)

    def restart(self):
        self.__exit__()
        self.__enter__()

    def client(self, token=None):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.address, headers=headers, timeout=120, trust_env=False)

    def invite(self, name):
        with self.client(OWNER) as owner:
            return owner.post("/v1/class/learners", json={"learners": [name]}).json()[0]


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def finished(client, job):
    return eventually(
        lambda: (now := client.get(f"/v1/jobs/{job['id']}").json())["state"] in ("done", "failed") and now
    )
