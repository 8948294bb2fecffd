"""Run what might never finish in a warm process that can be killed, from any thread.

`multiprocessing` would rerun a script that has no `__main__` guard, so the process is started by hand.
"""

import atexit
import faulthandler
import importlib
import os
import pickle
import resource
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mathcite.errors import MathciteError

MEMORY_BYTES = 2 * 2**30
_START_SECONDS = 60
_MARGIN = 0.1  # the worker stops itself this long before it would be killed
_PRELOADED = ("mathcite.tools.checking.ladder",)


class OutOfBudget(BaseException):
    """The time or the memory ran out. It is no `Exception`, since SymPy swallows those in places."""


class Failure(Exception):
    """The function raised something unforeseen, as SymPy may on any input."""


def command_for(module: str, function: str) -> list[str]:
    """To call it in a new process, which finds this very package and nothing in the current folder."""
    start = f"import sys; sys.path.append(sys.argv[1]); from {module} import {function}; {function}()"
    return [sys.executable, "-P", "-c", start, str(Path(__file__).parents[2])]


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            command_for(__name__, "serve"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"},
            process_group=0,  # so that Ctrl-C reaches only the parent
        )
        self.owner, self.ready = os.getpid(), False

    def _receive(self, seconds: float) -> Any:
        assert self.process.stdout
        with selectors.DefaultSelector() as selector:
            selector.register(self.process.stdout, selectors.EVENT_READ)
            if not selector.select(seconds):
                raise EOFError
        return pickle.load(self.process.stdout)

    def call(self, name: str, arguments: tuple[object, ...], seconds: float) -> tuple[bool, Any]:
        assert self.process.stdin
        if not self.ready:
            try:
                self.ready = self._receive(_START_SECONDS)
            except EOFError:
                raise MathciteError(f"the checker's process did not start under {sys.executable}") from None
        self.process.stdin.write(pickle.dumps((name, arguments, seconds)))
        self.process.stdin.flush()
        succeeded, value = self._receive(seconds)
        return succeeded, value

    def stop(self) -> None:
        if self.owner == os.getpid():
            self.process.kill()
            with suppress(OSError, ValueError):
                self.process.communicate()


_idle: list[_Worker] = []
_places = threading.BoundedSemaphore(min((os.cpu_count() or 1) + 2, 8))  # two slow problems must not hold up the rest
os.register_at_fork(after_in_child=_idle.clear)


@atexit.register
def _stop_all() -> None:
    for worker in _idle:
        worker.stop()


def warm_up() -> None:
    """Start a worker now, so that it loads while the caller does something else."""
    if not _idle:
        _idle.append(_Worker())


def run(name: str, *arguments: object, seconds: float) -> Any:
    """Call `module:function` in a worker. Raises `TimeoutError` if it needs more time or memory than it may have."""
    with _places:
        try:
            worker = _idle.pop()
        except IndexError:
            worker = _Worker()
        if worker.process.poll() is not None:
            worker.stop()
            worker = _Worker()
        try:
            succeeded, value = worker.call(name, arguments, seconds)
        except EOFError, OSError, pickle.UnpicklingError:
            worker.stop()
            warm_up()
            raise TimeoutError from None
        except BaseException:
            worker.stop()
            raise
        _idle.append(worker)
    if not succeeded:
        raise value
    return value


_deadline = [float("inf")]


def seconds_left() -> float:
    return _deadline[-1] - time.monotonic()


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """Inside the worker: give up on the block, quietly, after this long, so that another method can have the rest."""
    if threading.current_thread() is not threading.main_thread() or len(_deadline) == 1:
        yield
        return
    _deadline.append(min(_deadline[-1], time.monotonic() + seconds))
    depth = len(_deadline)
    try:
        try:
            _set_alarm()
            yield
        finally:
            del _deadline[depth - 1 :]
            _set_alarm()
    except OutOfBudget:
        if seconds_left() <= 0:
            raise


def _set_alarm() -> None:
    signal.setitimer(signal.ITIMER_REAL, max(seconds_left(), 1e-4) if len(_deadline) > 1 else 0, 0.05)


def _on_alarm(*_: object) -> None:
    if seconds_left() <= 0:
        raise OutOfBudget


def reply_channel() -> Callable[[object], None]:
    """In a child process: a way to send objects to its parent, among which nothing that a library prints can get."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(reply: object) -> None:
        replies.write(pickle.dumps(reply))
        replies.flush()

    return send


def serve() -> None:
    requests, send = sys.stdin.buffer, reply_channel()
    with suppress(ValueError, OSError):  # macOS doesn't take this limit
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    os.nice(3)  # a server's replies come first
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(3000)
    signal.signal(signal.SIGALRM, _on_alarm)
    for module in _PRELOADED:
        importlib.import_module(module)
    reply: object = True
    while True:
        send(reply)
        try:
            name, arguments, seconds = pickle.load(requests)
        except EOFError:
            return
        faulthandler.dump_traceback_later(seconds + 5, exit=True)  # in case the parent has died
        reply = _answer(name, arguments, seconds)
        faulthandler.cancel_dump_traceback_later()


def _answer(name: str, arguments: tuple[object, ...], seconds: float) -> tuple[bool, object]:
    module, _, attribute = name.partition(":")
    _deadline[1:] = [time.monotonic() + max(seconds - _MARGIN, seconds / 2)]
    try:
        try:
            function = getattr(importlib.import_module(module), attribute)
            _set_alarm()
            return True, function(*arguments)
        finally:
            del _deadline[1:]
            _set_alarm()
    except OutOfBudget, MemoryError:
        return False, TimeoutError()
    except MathciteError as error:
        return False, error
    except Exception as error:
        return False, Failure(repr(error))
