"""Tell a student what to do when a notebook from an earlier release uses something that is gone."""

import sys
from traceback import walk_tb
from types import ModuleType
from typing import Any

ADVICE = (
    "If this notebook is from an earlier release of the course, run `ecm-lite start` in a "
    "terminal, and open the lesson again. Your work is kept."
)


def advise_after_errors() -> None:
    """In a notebook, print the advice below each error that an outdated cell can cause."""
    ipython = sys.modules.get("IPython")  # a notebook has loaded it, and nothing else needs it
    shell = ipython.get_ipython() if ipython else None
    if shell is not None:
        shell.events.register("post_run_cell", _advise)


def _advise(result: Any) -> None:
    error = getattr(result, "error_in_exec", None)
    if _module_at_fault(error).partition(".")[0] == "ecm_lite":
        print(f"ecm-lite does not have what this cell asks for. {ADVICE}")


def _module_at_fault(error: BaseException | None) -> str:
    """Name the module in which a name was not found, if that is the error."""
    if isinstance(error, ImportError):
        return error.name or ""
    if isinstance(error, TypeError):  # a call with arguments that a lesson's function does not take
        function = str(error).partition("() ")[0]
        lessons = (name for name in list(sys.modules) if name.startswith("ecm_lite.course."))
        return next((name for name in lessons if function in vars(sys.modules[name])), "")
    if not isinstance(error, AttributeError):
        return ""
    if isinstance(error.obj, ModuleType):
        return error.obj.__name__
    # A lesson's function may have been given an argument of a kind that it no longer takes.
    *_, (frame, _line) = walk_tb(error.__traceback__)
    module = frame.f_globals.get("__name__", "")
    return module if module.startswith("ecm_lite.course.") else ""
