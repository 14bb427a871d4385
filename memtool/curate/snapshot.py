"""Everything that a curator may look at."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memtool.proposals.proposal import Item, numbered
from memtool.provenance.code_drift import CodeDrift
from memtool.records.bullets import Bullet
from memtool.records.links import Resolver
from memtool.records.record import Record
from memtool.store.settings import Settings
from memtool.store.store import Layout
from memtool.text.judge import Judgement, judge
from memtool.text.judge.verdict import WordSimilarity
from memtool.text.secrets import REDACTED, find_secrets

_QUOTATION = re.compile(r"(?<=“)[^”]+")


@dataclass(frozen=True)
class Snapshot:
    records: Sequence[Record]
    """All of them, retired ones too, in path order."""
    now: datetime
    vectors: NDArray[np.float32] | None = None
    """A unit row for each record. None without the model."""
    word_similarity: WordSimilarity | None = None
    rejected: frozenset[str] = frozenset()
    """Fingerprints of the items that people turned down."""
    bullets: Sequence[Bullet] = ()
    """What waits in staging."""
    settings: Settings = field(default_factory=Settings)
    layout: Layout = field(default_factory=Layout)
    code: CodeDrift | None = None
    """What git knows of the cited code. Gathered for hygiene only."""

    @cached_property
    def resolve(self) -> Resolver:
        return Resolver(self.records)

    def undecided(self, items: Iterable[Item]) -> tuple[Item, ...]:
        """The items that nobody has rejected, numbered."""
        return numbered([item for item in items if item.fingerprint not in self.rejected])

    def judge(self, a: str, b: str) -> Judgement:
        """Its reason quotes no secret: apart from its sentence, `redact` would not know a password."""
        judgement = judge(a, b, self.word_similarity)
        if not _QUOTATION.search(judgement.reason):
            return judgement
        texts = judgement.a.sentence, judgement.b.sentence
        secret = " ".join(text[each.start : each.end] for text in texts for each in find_secrets(text))
        return (
            replace(judgement, reason=_masked(judgement.reason, secret.casefold())) if secret else judgement
        )


def _masked(reason: str, secret: str) -> str:
    def shown(quotation: re.Match[str]) -> str:
        words = re.findall(r"\w+", quotation[0].casefold())
        return REDACTED if any(word in secret for word in words) else quotation[0]

    return _QUOTATION.sub(shown, reason)
