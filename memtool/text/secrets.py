"""Finding credentials in text, and blanking them out."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memtool.text import secret_patterns as patterns

REDACTED = "[redacted]"
# Prose and names rarely switch between digits, capitals and small letters this often; generated keys do.
MIN_SWITCHES_PER_CHARACTER = 0.25
MIN_SWITCHES_WITHOUT_DIGITS = 0.4
MIN_GENERATED_LENGTH = 12
MIN_PASSWORD_LENGTH = 6

_KEY_CUES = [(cue, (kind, pattern)) for kind, cues, pattern in patterns.PROVIDER_KEYS for cue in cues]


class Secret(NamedTuple):
    kind: str
    """In plain words, such as "GitHub token"."""
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """In order, and never overlapping."""
    found: list[Secret] = []
    for secret in sorted(_suspects(text), key=lambda each: each.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, secret.end))
        else:
            found.append(secret)
    return found


def redact(text: str) -> str:
    parts, position = [], 0
    for secret in find_secrets(text):
        parts += [text[position : secret.start], REDACTED]
        position = secret.end
    return "".join(parts) + text[position:]


def _suspects(text: str) -> Iterator[Secret]:
    # A pattern is compiled and run only when one of its cues is there, which keeps clean text cheap.
    for kind, pattern in dict.fromkeys([key for cue, key in _KEY_CUES if cue in text]):
        for match in re.finditer(pattern, text):
            if _starts_a_word(text, match.start()) and _is_issued(match[0]):
                yield Secret(kind, *match.span())
    if "PRIVATE KEY" in text:
        for match in re.finditer(patterns.PRIVATE_KEY, text):
            if re.search(patterns.KEY_MATERIAL, match["body"]):
                yield Secret("private key", *match.span())
    yield from _named_values(text)


def _named_values(text: str) -> Iterator[Secret]:
    """Values that only their surroundings mark as secret."""
    # Only ASCII is folded, so that offsets stay the same.
    folded = text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    for kind, cue, pattern, check in patterns.NAMED_VALUES:
        if cue in folded:
            for match in re.finditer(pattern, folded):
                start, end = match.span(match.lastindex or 0)
                if not _is_placeholder(value := text[start:end]) and _CHECKS[check](value):
                    yield Secret(kind, start, end)


def _starts_a_word(text: str, start: int) -> bool:
    before = text[max(start - 3, 0) : start]
    return not before[-1:].isascii() or not before[-1:].isalnum() or bool(re.search(patterns.ESCAPE, before))


def _is_issued(key: str) -> bool:
    """Neither a manual's example nor a slug that happens to start like a key."""
    return not re.search(patterns.FILLER, key) and not re.fullmatch(patterns.SLUG, key)


def _is_placeholder(value: str) -> bool:
    return bool(re.search(patterns.FILLER, value) or re.match(patterns.REFERENCE, value))


def _looks_chosen(value: str) -> bool:
    """A password that a person might pick, rather than a word, a name in code or a quantity."""
    if len(value) < MIN_PASSWORD_LENGTH:
        return False
    if re.fullmatch(patterns.ORDINARY_VALUE, value) or not re.search("[A-Za-z]", value):
        return False
    return bool(re.search(r"\d|[A-Za-z][!@#$%^&*+]", value)) or _looks_generated(value)


def _looks_generated(value: str) -> bool:
    if len(value) < MIN_GENERATED_LENGTH or re.fullmatch(patterns.ORDINARY_VALUE, value):
        return False
    # A capital that opens a word is no switch: `accessTokenValue` has three runs, not five.
    runs = len(re.findall(r"[A-Z]?[a-z]{3,}|[a-z]+|[A-Z]+|\d+", value))
    switches_often = runs >= MIN_SWITCHES_PER_CHARACTER * len(value)
    long_and_unbroken = bool(re.search(r"[^\W_]{20}", value))
    if re.search(r"\d", value) and re.search("[A-Za-z]", value):
        return switches_often or long_and_unbroken
    return long_and_unbroken and runs >= MIN_SWITCHES_WITHOUT_DIGITS * len(value)


# By the names that `NAMED_VALUES` gives them.
_CHECKS: dict[str, Callable[[str], bool]] = {
    "any": lambda value: not re.fullmatch(patterns.STAND_IN_PASSWORD, value),
    "chosen": _looks_chosen,
    "generated": _looks_generated,
}
