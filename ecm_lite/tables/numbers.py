"""Read a number as people write it: with a currency, a per cent sign, groups or an exponent."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

CURRENCY = (
    r"[A-Z]{0,2}[$¢-¥฿₠-₿]|kr\.?|Fr\.|zł|Kč|Ft|lei|Rs\.?|円|元|\u0440\u0443\u0431\.?"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|TRY|RUB|KRW"
)
_NUMBER = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[-+])? ?(?P<before>{CURRENCY})? ?(?P<later>[-+(])? ?"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?[.,]?|[.,]\d+)(?:(?<=[.,])--?|(?P<exponent>[eE][-+]?\d{1,3}))?"
    rf" ?(?P<after>{CURRENCY}|%)?(?P<last>-)? ?(?P<close>\))?"
)
_ALIKE = str.maketrans("−–\u2019", "--'")


def _digits(mark: str, groups: str) -> re.Pattern[str]:
    grouped = rf"(?!0)\d{{1,3}}(?:[{groups}' ]\d{{3}})+"
    indian = r"(?!0)\d\d?(?:,\d\d)+,\d{3}" if groups == "," else grouped
    return re.compile(rf"(?:\d*|{grouped}|{indian})(?:[{mark}]\d*)?")


_DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}
MONTH = re.compile(r"\d\d?\.(19|20)\d\d|(19|20)\d\d\.\d\d?")
LOOKALIKE = re.compile(rf"{MONTH.pattern}|(0\d|[1-9]\d?)\.\d\d?")  # or a day, time or version


class Number(NamedTuple):
    """The parts of a written number. `marks` has each decimal mark under which it is one.

    Examples
    --------
    >>> number_in("(1.234,50 €)").value(","), number_in("7.83%").value(".")
    (-1234.5, 0.0783)
    """

    is_negative: bool
    digits: str
    exponent: str
    unit: str
    marks: str

    def own(self, mark: str) -> str:
        """Take the column's decimal mark, unless this number can only have the other."""
        return mark if mark in self.marks else self.marks

    def value(self, mark: str) -> float:
        whole, _, decimals = self.digits.partition(self.own(mark))
        power = int(self.exponent[1:] or 0) - 2 * (self.unit == "%")
        return float(f"{'-' * self.is_negative}{re.sub(r'[^0-9]', '', whole)}.{decimals}0e{power}")

    def form(self, mark: str) -> str:
        """Give a spreadsheet's number format that shows the same digits."""
        whole, _, decimals = self.digits.partition(self.own(mark))
        form = ("0" if whole.isdigit() or not whole else "#,##0") + f".{'0' * len(decimals)}"
        form = form.rstrip(".") + "E+00" * bool(self.exponent)
        return form + (self.unit if self.unit in ("", "%") else f' "{self.unit}"')

    @property
    def has_mark(self) -> bool:
        return "." in self.digits or "," in self.digits


@lru_cache(maxsize=100_000)
def number_in(cell: str) -> Number | None:
    """Split a cell into the parts of a number, if it is one."""
    text = " ".join(unicodedata.normalize("NFKC", cell).translate(_ALIKE).split())
    text = re.sub(rf"^({CURRENCY}) ?-$|^- ?({CURRENCY})$", r"0\1\2", text)  # an accountant's zero
    if not (found := _NUMBER.fullmatch(text)):
        return None
    signs = "".join(found[part] or "" for part in ("open", "sign", "later", "last", "close"))
    digits = re.sub(r"[^\x00-\x7f]", lambda digit: str(int(digit[0])), found["digits"])
    marks = "".join(mark for mark in ".," if _DIGITS[mark].fullmatch(digits))
    if not marks or signs not in ("", "+", "-", "()") or (found["before"] and found["after"]):
        return None
    unit = found["before"] or found["after"] or ""
    return Number(signs in ("-", "()"), digits, found["exponent"] or "", unit, marks)


def is_number(cell: object) -> bool:
    """Say whether a cell is a number, with either decimal mark."""
    return number_in(str(cell)) is not None


def marks_shown(cells: list[str], unless: re.Pattern[str] = LOOKALIKE) -> set[str]:
    """Give the decimal marks that some cells leave no doubt about."""
    numbers = [each for cell in cells if (each := number_in(cell)) and each.has_mark]
    clear = [each for each in numbers if each.unit or not unless.fullmatch(each.digits)]
    return {each.marks for each in clear} - {".,"}


def are_labels(cells: list[str]) -> bool:
    """Recognise months or versions, which numbers would spoil: 01.2024, or 1.1 beside 1.10."""
    if not cells or not all(map(LOOKALIKE.fullmatch, cells)):
        return False
    return any(e.startswith("0") for e in cells) or len({*map(float, cells)}) < len({*cells})
