"""Hide what a lesson says about lessons that a folder lacks.

The words stay in a comment, so that a lesson is the same version whichever lessons are beside it.
"""

import re
from collections.abc import Collection

HIDDEN = "<span><!-- not in this folder: {} --></span>"  # a bare comment could spoil its line
BORDER = re.compile(r"(\n|</?span[^>]*>|<!--.*?-->|(?<=[.?!]) +(?=[A-Z*\[<`]))", re.S)
ASIDE = re.compile(r" \((?:[^()]|\([^()]*\))*\)")
MENTION = re.compile(r"[Ll]essons? \d\db?(?:(?:,| to| and) \d\db?)*|\]\(\d\db?_")


def without(text: str, lacking: Collection[str]) -> str:
    """Hide each sentence that names a lacking lesson, or only its brackets if that is enough.

    Examples
    --------
    >>> text = "A cut (lesson 06) has a base. Lessons 01 and 07 say more. Go on."
    >>> re.sub("<span>.*?</span>", "", without(text, ["06", "07"]))
    'A cut has a base.  Go on.'
    """

    def is_lacking(words: str) -> bool:
        numbers = re.findall(r"\d\db?", " ".join(MENTION.findall(words)))
        return any(number in lacking for number in numbers)

    def hidden(words: str) -> str:
        return HIDDEN.format(words) if is_lacking(words) else words

    parts = BORDER.split(text)
    for i, sentence in list(enumerate(parts))[::2]:
        if is_lacking(ASIDE.sub("", sentence)):
            parts[i] = hidden(sentence)
        else:
            parts[i] = ASIDE.sub(lambda aside: hidden(aside[0]), sentence)
    return "".join(parts)


def restored(text: str) -> str:
    """Undo `without`."""
    return re.sub(HIDDEN.format("(.*?)"), r"\1", text)
