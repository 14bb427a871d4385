"""The days, months and years that a query names."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from memtool.index.tables import date_term
from memtool.recall.month_names import MONTHS

# People write a thing down some days after it happened. Nearness to a period halves with each such span.
AFTERMATH = timedelta(days=5)

# Placeholder dates, such as the years 1 and 9999, would overflow the arithmetic.
_CENTURIES = 2**33
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# The fullest form first.
_FORMS = [
    rf"(?i)\b{form}(?!\w)"
    for form in (
        rf"{_YEAR}-(?P<month>[01]\d)(?:-(?P<day>[0-3]\d))?",
        rf"{_DAY}\.? (?:of )?{_MONTH},? ?{_YEAR}",
        rf"{_MONTH} {_DAY}, ?{_YEAR}",
        rf"{_MONTH} {_DAY} {_YEAR}",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?:in|of|during|early|late|mid|last|this) {_MONTH}",
        rf"{_MONTH} {_DAY}",
        rf"{_DAY} (?:of )?{_MONTH}",
        rf"(?:in|of|during|from) {_YEAR}",
    )
]


class Period(NamedTuple):
    year: int | None
    month: int | None
    day: int | None
    written: str

    @property
    def term(self) -> str:
        """What the records of about that time are indexed under."""
        return date_term(self.year, self.month)

    def nearness(self, timestamp: float) -> float:
        """1 inside the period, fading after it, and 0 well before it."""
        if abs(timestamp) > _CENTURIES:
            return 0.0
        moment = datetime.fromtimestamp(timestamp, UTC)
        year = self.year or moment.year
        start = datetime(year, self.month or 1, 1, tzinfo=UTC) + timedelta(days=(self.day or 1) - 1)
        end = start + timedelta(days=1 if self.day else 31 if self.month else 366)
        if moment < start:
            return float(0.5 ** (3 * (start - moment) / AFTERMATH))
        return float(0.5 ** max((moment - end) / AFTERMATH, 0))


def periods_in(query: str) -> list[Period]:
    # Most queries name no date, and are spared compiling the forms.
    if not any(word in MONTHS or word.isdigit() for word in re.findall(r"[a-z]+|\d{4}", query.lower())):
        return []
    periods = []
    for form in _FORMS:
        for match in re.finditer(form, query):
            year, month, day = (match.groupdict().get(part) for part in ("year", "month", "day"))
            number = month and (MONTHS.get(month.casefold()) or (int(month) if month.isdigit() else 0))
            if not month or (number and number <= 12):
                periods.append(
                    Period(int(year) if year else None, number or None, int(day) if day else None, match[0])
                )
        query = re.sub(form, "\n", query)
    return periods
