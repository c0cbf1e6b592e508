"""Show the code behind a toy data set or model, so that nothing in a lesson is hidden."""

import inspect
import re
from typing import Any

from IPython.display import Markdown, display


def show_source(*things: Any) -> None:
    """Display functions or classes as they are written, less the examples in their docstrings.

    Examples
    --------
    >>> show_source(show_source)
    <IPython.core.display.Markdown object>
    """
    source = "\n\n".join(inspect.getsource(each) for each in things)
    source = re.sub(r'\n\n +Examples\n.*?"""', '"""', source, flags=re.S)
    display(Markdown(f"```python\n{source}```"))
