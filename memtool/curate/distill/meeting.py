"""Candidates before the judge: against each other, and against the records."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from memtool.curate.distill.candidates import Candidate, Meeting
from memtool.curate.hygiene.eligibility import makes_claims
from memtool.curate.neighbours import neighbour_pairs, neighbours_among
from memtool.curate.snapshot import Snapshot
from memtool.records.record import DEFAULT_PROFILE, Record
from memtool.text.judge import Verdict

Embed = Callable[[list[str]], NDArray[np.float32]]


def without_repeats(
    snapshot: Snapshot, candidates: Sequence[Candidate], embed: Embed | None
) -> list[Candidate]:
    """A repeat joins the earliest candidate that says the same. Contradictions are noted on both sides."""
    drafts = _as_snapshot(snapshot, candidates, embed)
    leaders: dict[int, int] = {}
    for first, second in neighbour_pairs(drafts, range(len(candidates))):
        one, other = candidates[first], candidates[second]
        judgement = snapshot.judge(one.assessment.statement, other.assessment.statement)
        if judgement.conflicting:
            one.opposed.append(other.text)
            other.opposed.append(one.text)
        elif (
            judgement.verdict is Verdict.DUPLICATE
            and (one.by_user, one.target.project) == (other.by_user, other.target.project)
            # Only a copy hands its repeats on: a chain of paraphrases can drift.
            and (first not in leaders or judgement.lossless)
        ):
            leaders.setdefault(second, leaders.get(first, first))
    for row, leader in leaders.items():
        candidates[leader].bullets += candidates[row].bullets
        candidates[leader].opposed += candidates[row].opposed
        candidates[leader].from_chat &= candidates[row].from_chat
    return [each for row, each in enumerate(candidates) if row not in leaders]


def meet_records(snapshot: Snapshot, candidates: Sequence[Candidate], embed: Embed | None) -> None:
    """Fills in `meetings`, with the records that repeat or contradict each candidate."""
    for candidate, record in _nominated(snapshot, candidates, embed):
        judgement = snapshot.judge(candidate.assessment.statement, record.body)
        if judgement.conflicting or judgement.repeating:
            candidate.meetings.append(Meeting(record, judgement))


def _nominated(
    snapshot: Snapshot, candidates: Sequence[Candidate], embed: Embed | None
) -> Iterator[tuple[Candidate, Record]]:
    if not candidates or not snapshot.records:
        return
    drafts, offset = _as_snapshot(snapshot, candidates, embed), len(snapshot.records)
    vectors = None
    if snapshot.vectors is not None and drafts.vectors is not None:
        vectors = np.vstack([snapshot.vectors, drafts.vectors])
    both = replace(snapshot, records=[*snapshot.records, *drafts.records], vectors=vectors)
    # Retired records count, so that old chat cannot bring a superseded rule back unseen.
    pools: dict[str, list[int]] = defaultdict(list)
    for row, record in enumerate(snapshot.records):
        if record.profile == DEFAULT_PROFILE and makes_claims(replace(record, status="active")):
            pools[(record.project or "").casefold()].append(row)
    for project, pool in pools.items():
        rows = [
            row
            for row, each in enumerate(candidates, offset)
            if project in ("", each.target.project.casefold())
        ]
        for row, place in neighbours_among(both, rows, pool):
            yield candidates[row - offset], snapshot.records[place]


def _as_snapshot(snapshot: Snapshot, candidates: Sequence[Candidate], embed: Embed | None) -> Snapshot:
    records = [
        Record("", "", "", each.assessment.statement, project=each.target.project or None)
        for each in candidates
    ]
    vectors = embed([each.body for each in records]) if embed and records else None
    return replace(snapshot, records=records, vectors=vectors)
