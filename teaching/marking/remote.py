"""The judge's end of the line to a worker. A student's objects never leave the sandbox."""

import json
import pickle
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Timer
from typing import Any

import numpy as np
import pandas as pd

from marking import sandbox

CASE_SECONDS, MAX_LINE = 5, 11_000_000
PATIENCE = 15  # times a limit. The worker's own limits come first, unless a paper has broken them
KINDS = {"b": bool, "i": int, "u": int, "f": float, "U": str}


class OurFault(Exception):
    """The paper could not be judged, and that is not the student's doing."""


class Failed(Exception):
    """The student's code raised an error, crashed or hung."""

    def __repr__(self) -> str:
        return str(self)


class Line:
    """Requests to one worker. `faults` has all that went wrong there."""

    def __init__(self, process: Any) -> None:
        self.process, self.slowness, self.faults = process, 1.0, list[str]()

    def exchange(self, request: Any, seconds: float) -> dict[str, Any]:
        message = pickle.dumps(request)
        (watchdog := Timer(PATIENCE * seconds * self.slowness, self.process.kill)).start()
        try:
            self.process.stdin.write(message)
            self.process.stdin.flush()
            reply = dict(json.loads(self.process.stdout.readline(MAX_LINE)))
        except (OSError, ValueError, TypeError, RecursionError):
            reply = {"fault": "crashed: the code ended its sandbox"}
        finally:
            watchdog.cancel()
        if "fault" in reply:
            self.faults.append(str(reply["fault"]))
        return reply

    def ask(self, action: str, name: str, *details: Any) -> Any:
        """Give the value that an action on a name has."""
        reply = self.exchange((CASE_SECONDS, action, name, *details), CASE_SECONDS)
        if "fault" in reply:
            raise Failed(reply["fault"])
        return self._value(reply["value"])

    def _value(self, plain: Any) -> Any:
        match plain:
            case ["remote", name]:
                return Remote(self, str(name))
            case ["array", values, kind, shape]:
                return np.array(self._value(values), KINDS.get(kind, object)).reshape(shape)
            case [kind, *parts]:
                values = list(map(self._value, parts))
                if kind in ("Series", "DataFrame"):
                    return getattr(pd, kind)(*values).infer_objects()
                return {"list": list, "tuple": tuple, "set": set, "dict": dict}[kind](values)
        return plain


class Remote:
    """A function, or another object, that stays in the worker."""

    def __init__(self, line: Line, name: str) -> None:
        self._line, self._name = line, name

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._line.ask("call", self._name, arguments, named)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):  # NumPy asks for such names
            raise AttributeError(attribute)
        return self._line.ask("get", f"{self._name}.{attribute}")

    def __repr__(self) -> str:
        return "an object that is no number, array or table"

    def on_case(self, case: tuple[Any, ...]) -> Any:
        """Use the lessons' case runner there. Give the answer, and the arguments afterwards."""
        return self._line.ask("case", self._name, case)


@contextmanager
def started(command: list[str], files: dict[str, bytes]) -> Iterator[Line]:
    """Start a worker in a fresh folder that has some files."""
    with TemporaryDirectory() as folder, TemporaryFile() as errors:
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        environment = sandbox.environment(command, folder)
        process = subprocess.Popen(command, cwd=folder, env=environment, **pipes)
        try:
            line = Line(process)
            if "slowness" not in (ready := line.exchange(files, 60)):
                errors.seek(0)
                raise OurFault(f"the sandbox did not start: {errors.read().decode()[-300:]}")
            line.slowness = ready["slowness"]
            yield line
        finally:
            with suppress(OSError, subprocess.TimeoutExpired):
                process.communicate(timeout=10)  # this hangs up
            process.kill()
