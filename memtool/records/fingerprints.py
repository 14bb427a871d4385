"""Knowing a text again without keeping it, whatever its case, spacing and punctuation.

Tombstones store what this gives. So it folds by patterns of its own, and those of search may change.
"""

import re
import unicodedata
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from memtool.records.record import short_digest
from memtool.text.sentences import sentences

# A shorter sentence, such as "See the runbook.", turns up in unrelated texts.
MIN_SENTENCE_LETTERS = 24
# A search hashes only where so many first letters fit, so nothing shorter is found inside a longer text.
OPENING_LETTERS = 6

# Signs stay where they change the meaning: "C++" and "C#", "1.5" and "15", "> 5" and "< 5".
_WORD = re.compile(r"[^\W_]+(?:\+\+|#(?!\w)|[.,](?<=\d.)(?=\d))?|[<>](?<=[^\n].)(?==? ?\d)")
_ACCENT = re.compile("[\u0300-\u036f]")
_LIST_NUMBER = re.compile(r"^\s*\d{1,3}[.)]\s")
_MARK = re.compile(r"(\d{1,9})-([0-9a-f]{3})-[0-9a-f]{32}")


class Found(NamedTuple):
    start: int
    end: int
    mark: str


def words_in(text: str) -> list[str]:
    if text.isascii():  # The same, and several times as quick.
        return _WORD.findall(text.lower().replace(",", "."))
    return [_folded(word) for word in _WORD.findall(text)]


def letters_of(text: str) -> str:
    return "".join(words_in(text))


def fingerprint(text: str) -> str:
    return short_digest(letters_of(text) or text.strip())


def mark_of(passage: str) -> str:
    """A fingerprint with what it takes to find the passage in a longer text."""
    letters = letters_of(passage)
    return f"{len(letters)}-{_opening(letters, 0):03x}-{short_digest(letters)}"


def telling_sentences(text: str) -> list[str]:
    """Without headings, which name a topic and state nothing."""
    found = (_LIST_NUMBER.sub("", each) for each in sentences(text) if not each.startswith("#"))
    return [each for each in found if len(letters_of(each)) >= MIN_SENTENCE_LETTERS]


class Finder:
    def __init__(self, marks: Iterable[str]) -> None:
        self._by_opening: dict[int, list[tuple[int, str]]] = defaultdict(list)
        for parts in filter(None, map(_MARK.fullmatch, marks)):
            self._by_opening[int(parts[2], 16)].append((int(parts[1]), parts[0]))

    def __call__(self, text: str) -> Iterator[Found]:
        """Marked passages, as runs of whole words."""
        if not self._by_opening:
            return
        words = words_in(text)
        letters, starts = "".join(words), [0, *accumulate(map(len, words))]
        spans: list[tuple[int, int]] = []
        for first, start in enumerate(starts[:-1]):
            for length, mark in self._by_opening.get(_opening(letters, start), ()):
                after = bisect_right(starts, end := start + length) - 1
                if after and starts[after] == end and mark.endswith(short_digest(letters[start:end])):
                    spans = spans or [match.span() for match in _WORD.finditer(text)]
                    yield Found(spans[first][0], spans[after - 1][1], mark)


def _folded(word: str) -> str:
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFKD", word))
    return word.casefold().replace(",", ".")


def _opening(letters: str, start: int) -> int:
    """Twelve bits: enough to pass over most places in a text."""
    return zlib.crc32(letters[start : start + OPENING_LETTERS].encode()) & 0xFFF
