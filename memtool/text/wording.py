"""Small helpers for the lines that memtool writes."""

from collections.abc import Sequence


def first_few(names: Sequence[str], count: int) -> str:
    more = f" and {len(names) - count} more" if len(names) > count else ""
    return ", ".join(names[:count]) + more


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def shortened(text: str, characters: int) -> str:
    """On one line. Only for display: a cut may fall anywhere."""
    line = " ".join(text.split())
    return line if len(line) <= characters else line[: characters - 1].rstrip() + "…"
