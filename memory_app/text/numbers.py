"""One spelling for dates (2026-06-01) and for large numbers (10000)."""

import re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_DAY = r"(?P<day>0?[1-9]|[12]\d|3[01])"
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th|\.)?"
_DATES = [
    re.compile(rf"(?<![\d.]){form}(?!\.?\d)", re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_YEAR}[-/.年]{_MONTH}[-/.月]{_DAY}日?",
        rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}",
        rf"{_DAY}[-/]{_MONTH}[-/]{_YEAR}",
        rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}",
        rf"{_ORDINAL} (?:of )?{_NAME},? {_YEAR}",
        rf"\b{_NAME} {_ORDINAL},? {_YEAR}",
    )
]
_ANY_YEAR = re.compile(_YEAR)
_ADDRESS = r"\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"
_GROUPED = re.compile(
    rf"(?<![\w.,])(?!{_ADDRESS})[1-9]\d{{0,2}}([,._'’ ])\d{{3}}(?:\1\d{{3}}){{0,5}}"
    r"(?!\d|[.,]\d{3})",
    re.ASCII,
)


def fold_numbers(text: str) -> str:
    if _ANY_YEAR.search(text):
        for form in _DATES:
            text = form.sub(_iso_date, text)
    return _GROUPED.sub(_ungrouped, text)


def _iso_date(match: re.Match[str]) -> str:
    name = match.groupdict().get("name")
    month = _MONTHS.index(name[:3].lower()) + 1 if name else int(match["month"])
    day = int(match["day"])
    date = f" {match['year']}-{month:02}-{day:02} "
    # 6/1/2026 is in June for some writers and in January for others.
    if "/" in match[0] and match[0].endswith(match["year"]) and day <= 12:
        return f"{date}{match['year']}-{day:02}-{month:02} "
    return date


def _ungrouped(match: re.Match[str]) -> str:
    joined = match[0].replace(match[1], "")
    # "401 403" and "401,403" may as well be two numbers, so both readings are kept.
    is_list = match[1] == " " or (match[1] == "," and len(joined) % 3 == 0)
    if is_list and not joined.endswith("000"):
        return f"{match[0]} {joined}"
    return joined
