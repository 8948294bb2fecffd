"""Times of calls, and the time and memory of whole commands."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MATHCITE = [sys.executable, "-m", "mathcite"]


class Measured(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:,.2f} s ({self.processor_seconds:,.2f} s of processor), {self.megabytes:,.0f} MB"


def milliseconds(function, value):
    started = time.perf_counter()
    function(value)
    return 1000 * (time.perf_counter() - started)


def median_ms(function, inputs):
    return statistics.median(milliseconds(function, value) for value in inputs)


def resident(pid):
    """The megabytes of a process and all that it has started, with the files that they have mapped. Linux only."""
    with suppress(OSError):
        children = [
            own for task in Path(f"/proc/{pid}/task").iterdir() for own in (task / "children").read_text().split()
        ]
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / 2**20 + sum(map(resident, children))
    return 0


def measured(command, **options):
    peak, is_over = 0, threading.Event()

    def watch():
        nonlocal peak
        while not is_over.wait(0.02 if time.perf_counter() - started < 1 else 0.2):
            peak = max(peak, resident(process.pid))

    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        is_over.set()
        if status:
            output.seek(0)
            raise RuntimeError(f"{command} failed: {output.read()[-2000:].decode(errors='replace')}")
    return Measured(seconds, usage.ru_utime + usage.ru_stime, peak)
