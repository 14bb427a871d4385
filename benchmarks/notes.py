"""Notes to time the tools on. Their sentences come from the language reference that ships with Python."""

import random
import re
from pydoc_data.topics import topics

from benchmarks.scratch import ScratchStore
from memtool.hosts.hooks.relevance import subject_words

SENTENCES_PER_NOTE = 3
NOTES_PER_FOLDER = 100
SCOPES = 40
QUERY_WORDS = 6
# The prompt hook rightly stays silent on "is not the same as the".
SUBJECT_WORDS = 3


def write_notes(store: ScratchStore, count: int, queries: int) -> list[str]:
    """Returns queries, each a run of words from one of the notes, so that every tool can answer it."""
    chance, pool = random.Random(count), _sentences()
    notes = [chance.sample(pool, SENTENCES_PER_NOTE) for _ in range(count)]
    for n, note in enumerate(notes):
        name = f"part{n // NOTES_PER_FOLDER}/note{n}"
        title = f"{' '.join(_plain_words(note[0])[:5])} {n}"
        store.add(name, " ".join(note), title=title, tags=[f"scope:area{n % SCOPES}"])
    runs = (" ".join(_plain_words(note[-1])[1 : 1 + QUERY_WORDS]) for note in notes)
    return chance.choices([run for run in runs if len(subject_words(run)) >= SUBJECT_WORDS], k=queries)


def _sentences() -> list[str]:
    text = " ".join(" ".join(topics.values()).split())
    text = re.sub(r'["*“”]', "", text)
    prose = filter(re.compile(r"[A-Z][\w ,;’()-]{40,240}\.").fullmatch, re.split(r"(?<=\.) ", text))
    return sorted({sentence for sentence in prose if len(_plain_words(sentence)) > QUERY_WORDS})


def _plain_words(sentence: str) -> list[str]:
    """No punctuation, which some tools read as operators."""
    return [word for word in sentence.split() if word.isalpha()]
