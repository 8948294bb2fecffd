"""One function over a stream of items, on every core. Its processes start as the checker's do, for the same reason."""

import gc
import importlib
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import cast

from mathcite.errors import MathciteError
from mathcite.settings import cores
from mathcite.tools.worker import command_for, reply_channel

_SELDOM = (2_000_000, 20, 100)
_PASSAGES_A_PROCESS = 400  # fewer take less time than starting it
_MOST_PROCESSES = 4  # each takes 300 MB, and with more, reading would take most of the time anyway


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Trees are many small objects that live on in caches, and the usual rate takes a fifth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(*_SELDOM)
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this ages all that was made, which the next collection would walk through
            gc.freeze()
            gc.unfreeze()
        if usual != _SELDOM:  # or another thread is to put it back
            gc.set_threshold(*usual)


def processes_for(passages: int) -> int:
    return min(cores(), _MOST_PROCESSES, passages // _PASSAGES_A_PROCESS)


def in_order[T, R](function: Callable[[T], R], items: Iterable[T], processes: int) -> Generator[R]:
    """`map`, with only a few items in hand at a time. With one process, it is this one."""
    if processes < 2:
        with _collecting_seldom():
            yield from map(function, items)
        return
    command = [*command_for(__name__, "serve"), function.__module__, function.__name__]
    children = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
        for _ in range(processes)
    ]
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
    for child in children:
        idle.put(child)

    def call(item: T) -> R:
        child = idle.get()
        assert child.stdin and child.stdout
        try:
            child.stdin.write(pickle.dumps(item))
            child.stdin.flush()
            return cast(R, pickle.load(child.stdout))
        except EOFError, OSError, pickle.UnpicklingError:
            raise MathciteError("an indexing process died, perhaps for lack of memory: run it again") from None
        finally:
            idle.put(child)

    threads, pending = ThreadPoolExecutor(processes), deque[Future[R]]()
    try:
        for item in items:
            pending.append(threads.submit(call, item))
            if len(pending) > 2 * processes:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for child in children:
            child.kill()
        threads.shutdown(cancel_futures=True)
        for child in children:
            with suppress(OSError, ValueError):
                child.communicate()


def serve() -> None:
    function, send = getattr(importlib.import_module(sys.argv[2]), sys.argv[3]), reply_channel()
    with _collecting_seldom(), suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # the parent has gone
        while True:
            send(function(pickle.load(sys.stdin.buffer)))
    os._exit(0)
