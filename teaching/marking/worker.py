"""The process that runs one paper, inside the sandbox. It sees no test and no expected value.

It reads pickled requests, and answers in JSON, which cannot run code in the judge. Before each
cell it leaves a copy of itself behind. If it then crashes or hangs, that copy carries on.
"""

import builtins
import json
import os
import pickle
import resource
import select
import signal
import sys
import time
from base64 import b64encode
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from ecm_lite.course.exercises.boundary import quietly
from ecm_lite.course.exercises.comparing import Raised
from ecm_lite.course.exercises.trials import run_case

MAX_MEMORY, MAX_FILE, MAX_REPLY, MAX_TEXT, MAX_PICTURES = 4 * 2**30, 10**8, 10**7, 5000, 10
WAITING = 10  # the limits count the processor's time. By the clock, they are this many times longer
USUAL_START = 2.0  # seconds. A machine that takes longer gets longer limits
TIMED_OUT = "timed out: perhaps an endless loop"
ENDINGS = {
    -signal.SIGVTALRM: TIMED_OUT,
    -signal.SIGALRM: "timed out: the code waited for something",
    -signal.SIGKILL: "killed: perhaps out of memory",
}


class TimedOut(BaseException):
    """Not an `Exception`, so that the student's `except Exception` does not catch it."""


class Shell(InteractiveShell):
    """Runs cells as Jupyter does, magics included, and always draws inline."""

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        pass


def plain(value: Any, names: dict[str, Any], name: str = "") -> Any:
    """Write a value for JSON. Any other object stays here, under a name."""
    inner = partial(plain, names=names)
    if isinstance(value, np.generic | Decimal | Real) and not isinstance(value, int):
        value = value.item() if isinstance(value, np.generic) else float(value)
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, np.ndarray):
        return ["array", inner(value.tolist()), value.dtype.kind, value.shape]
    if isinstance(value, pd.Series | pd.DataFrame):
        return [
            type(value).__name__,
            inner(value.to_numpy()),
            *(inner(list(e)) for e in value.axes),
        ]
    if isinstance(value, dict):
        return ["dict", *map(inner, value.items())]
    for kind in (tuple, set, list):
        if isinstance(value, kind | range if kind is list else kind):
            return [kind.__name__, *map(inner, value)]
    name = name or f"_kept_{len(names)}"
    names.setdefault(name, value)
    return ["remote", name]


def without_the_package(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function. Watching calls, unlike patching names, also catches an earlier import."""
    modules = set()
    sys.setprofile(lambda frame, *_: modules.add(frame.f_globals.get("__name__")))
    try:
        answer = function(*arguments)
    finally:
        sys.setprofile(None)
    modules.discard(quietly.__module__)  # `print` goes there
    if any(str(name).partition(".")[0] == "ecm_lite" for name in modules):
        raise RuntimeError("it calls ecm_lite, which earns no marks")
    return answer


def run_cell(shell: Shell, source: str) -> dict[str, Any]:
    """Give what a cell printed, drew and raised."""
    with capture_output() as shown:
        result = shell.run_cell(source)
    bundles = [each.data for each in shown.outputs]
    error = result.error_before_exec or result.error_in_exec
    pictures = [each["image/png"] for each in bundles if "image/png" in each][:MAX_PICTURES]
    texts = [each.get("text/plain", "") for each in bundles if "image/png" not in each]
    reply = {"text": "\n".join([shown.stdout, *texts]).strip()[:MAX_TEXT], "pictures": pictures}
    return reply | ({"fault": described(error)} if error else {})


def described(error: BaseException) -> str:
    """Name an error by its cause."""
    causes = {
        TimedOut: TIMED_OUT,
        MemoryError: f"out of memory: the limit is {MAX_MEMORY >> 30} GB",
    }
    found = [words for kind, words in causes.items() if isinstance(error, kind)]
    return found[0] if found else f"{type(error).__name__}: {error}"[:300]


def answer(shell: Shell, action: str, text: str, *details: Any) -> dict[str, Any]:
    """Run a cell, give a value, call a function, or try it on a case."""
    names = shell.user_ns
    if action == "cell":
        return run_cell(shell, text)
    for name in vars(builtins).keys() & names.keys():  # `sum = 3` must not break a function
        if not callable(names[name]) and name[0] != "_" and name != text:
            del names[name]
    with quietly():
        value = eval(text, names)
        if action == "get":
            return {"value": plain(value, names, text)}
        if action == "call":
            return {"value": plain(value(*details[0], **details[1]), names)}
        trial = run_case(partial(without_the_package, value), details[0])
    if isinstance(trial.answer, Raised):
        raise trial.answer.error
    return {"value": plain(tuple(trial), names)}


def limit(seconds: float) -> None:
    """Interrupt the code after some seconds, and end this process if it goes on. 0 is no limit."""

    def interrupt(*_: Any) -> None:
        raise TimedOut

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1.2 * seconds)
    signal.setitimer(signal.ITIMER_REAL, WAITING * seconds)


def leave_a_copy(send: Callable[[Any], None]) -> int:
    """Go on in a child process. Whenever that ends, say why, and go on in another."""
    backup = os.getpid()
    while child := os.fork():
        ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        send({"fault": ENDINGS.get(ending, "crashed: the code ended Python")})
    return backup


def serve(shell: Shell) -> None:
    """Answer the judge until it hangs up."""
    slowness = max(time.process_time() / USUAL_START, 1)
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    group = os.getpid()  # it leads a group of processes that holds only this paper's
    if os.fork():  # the sandbox lasts as long as this first process
        replies.close()
        (hang_up := select.poll()).register(requests, 0)
        hang_up.poll()
        os.killpg(group, signal.SIGKILL)

    def send(reply: Any) -> None:
        text = json.dumps(reply, default=lambda picture: b64encode(picture).decode())
        if len(text) > MAX_REPLY:
            text = json.dumps({"fault": "too large: an answer or an output is over 10 MB"})
        replies.write(f"{text}\n".encode())
        replies.flush()

    for name, content in pickle.load(requests).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    send({"slowness": slowness})
    backup = leave_a_copy(send)
    while requests.peek():
        seconds, *request = pickle.load(requests)
        try:
            limit(seconds * slowness)
            started = time.process_time()
            reply = answer(shell, *request) | {"seconds": time.process_time() - started}
            limit(0)
        except BaseException as error:
            limit(0)
            reply = {"fault": described(error)}
        send(reply)
        if request[0] == "cell":
            os.kill(backup, signal.SIGKILL)
            backup = leave_a_copy(send)
    os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    if os.getpgrp() != os.getpid():
        os.setsid()
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE, MAX_FILE))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # macOS refuses this limit
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.enable_matplotlib()
    serve(shell)
