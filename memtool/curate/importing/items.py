"""The items of an import."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from memtool.curate.hygiene.losses import can_gain
from memtool.curate.importing.arrivals import Arrival
from memtool.curate.importing.marks import MARK_KEY, mark
from memtool.intake.importers.model import SUPERSEDED_BY
from memtool.proposals.operations import AddValues, Create, Operation, SetKey
from memtool.proposals.proposal import Choice, Item, subject
from memtool.proposals.record_edits import relation_entry, retire, supersede
from memtool.records.emitting import new_file
from memtool.records.evidence import evidence_of
from memtool.records.links import Resolver
from memtool.records.record import Record, Relation
from memtool.text.wording import shortened

_SHOWN_CHARACTERS = 300
_KIND_WORDS = {"entry": "entry", "l2": "rule", "inquiry": "inquiry"}


class Items:
    def __init__(
        self, arrivals: Sequence[Arrival], relations: Mapping[str, list[Relation]], resolve: Resolver
    ) -> None:
        """A link is written by the item of its later end, so that the preselected items stand alone."""
        self._resolve, self._relations = resolve, relations
        self._new = {each.id: each for each in arrivals if not each.held}
        self._own: dict[str, list[Relation]] = defaultdict(list)
        self._inbound: dict[str, list[tuple[str, Relation]]] = defaultdict(list)
        for holder, links in relations.items():
            for link in links:
                start, end = self._new.get(holder), self._new.get(link.target)
                if end and (not start or (start.selected and not end.selected)):
                    self._inbound[end.id].append((holder, link))
                else:
                    self._own[holder].append(link)

    def adding(self, arrival: Arrival, body: str) -> Item:
        entry, own, inbound = arrival.entry, self._own[arrival.id], self._inbound[arrival.id]
        tags = [tag for each in arrival.entries for tag in each.header.get("tags", ())]
        evidence = {each.id: each.entry() for twin in arrival.entries for each in twin.evidence}
        header = {
            "id": arrival.id,
            **entry.header,
            "tags": list(dict.fromkeys(tags)),
            "relations": [relation_entry(each) for each in own if each.type != SUPERSEDED_BY],
            SUPERSEDED_BY: [each.target for each in own if each.type == SUPERSEDED_BY],
            "evidence": list(evidence.values()),
            MARK_KEY: list(dict.fromkeys(map(mark, arrival.entries))),
        }
        adding = (
            Create(arrival.path, new_file(header, body)),
            *(edit for holder, link in inbound for edit in self._linking(holder, link)),
        )
        others = [*(each.target for each in own), *(holder for holder, _ in inbound)]
        subjects = [subject(each, said.b.sentence, said.b.words) for each, said in arrival.meetings]
        kind, action, choices = "import", f"new {_KIND_WORDS[entry.kind]}", {}
        operations: tuple[Operation, ...] = adding
        reasons = [f"From {entry.origin} ({entry.key.format}).", entry.doubt]
        if not arrival.current:
            reasons.append(f"It is {entry.header['status']} there, and stays so.")
        if retired := [holder for holder, link in inbound if link.type == SUPERSEDED_BY]:
            reasons.append(f"It supersedes {', '.join(retired)}.")
        both = Choice("both hold: add it beside the record", adding)
        if old := arrival.replaces:
            kind, action, subjects = "changed", "supersede", [subject(old, old.body), *subjects]
            reasons.append(f"The source has changed since {old.id} was imported.")
            if old.editable:
                operations, choices = (*adding, *supersede(old, arrival.id)), {"both": both}
        elif conflicts := [each for each in arrival.meetings if each.judgement.conflicting]:
            kind, action, operations, choices = "conflict", "settle a contradiction", (), {"both": both}
            records = [each.record for each in conflicts]
            reasons += [
                f"It contradicts {', '.join(each.id for each in records)}.",
                conflicts[0].judgement.reason,
            ]
            if all(each.editable for each in records):
                retiring = (edit for each in records for edit in supersede(each, arrival.id))
                choices["new"] = Choice("the import holds: supersede the record", (*adding, *retiring))
        elif arrival.meetings:
            kind = "duplicate"
            for record, judgement in arrival.meetings:
                how = {"a": "says more than", "b": "says a part of"}.get(judgement.fuller or "", "repeats")
                reasons.append(
                    f"It {how} {record.id}{'' if record.current else f', which is {record.status}'}."
                )
        details = {
            "id": arrival.id,
            "path": arrival.path,
            "source_path": entry.origin,
            "text": shortened(" ".join(entry.body.split()), _SHOWN_CHARACTERS),
            "needs": [each for each in dict.fromkeys(others) if each in self._new],
        }
        if entry.principle and arrival.current:
            scope = (f"--{key}={entry.header[key]}" for key in ("project", "profile") if key in entry.header)
            details["ratify"] = shlex.join(["memtool", "ratify", "--statement", entry.body, *scope])
            reasons.append(f"It was a principle there. Here it is a rule until: {details['ratify']}")
        reason = " ".join(filter(None, reasons))
        return Item(
            kind, action, tuple(subjects), reason, operations, choices, arrival.selected, details, mark(entry)
        )

    def updates(self, arrivals: Sequence[Arrival]) -> Iterator[Item]:
        """What the source has added to records that are in the store."""
        for holder, links in self._own.items():
            record = None if holder in self._new else self._resolve(holder)
            if record and (edits := [edit for link in links for edit in self._linking(holder, link)]):
                yield _update(record, "link", "The source links it to another record.", edits, selected=True)
        for arrival in arrivals:
            record, header = arrival.held, arrival.entry.header
            if not record or not can_gain(record) or not record.current or arrival.entry.bullet:
                continue
            known = {each.id for each in evidence_of(record)}
            signals = [
                each.entry() for each in arrival.entry.evidence if each.signal and each.id not in known
            ]
            tags = [tag for tag in header.get("tags", ()) if tag not in record.tags]
            edits = [
                AddValues(record.path, *pair) for pair in (("tags", tags), ("evidence", signals)) if pair[1]
            ]
            linked = any(each.type == SUPERSEDED_BY for each in self._relations.get(record.id, ()))
            if header.get("status", record.status) != record.status and not linked:
                edits.append(SetKey(record.path, "status", header["status"]))
            if edits:
                yield _update(record, "update", "The source has more, or another status, for it.", edits)

    def _linking(self, holder: str, link: Relation) -> list[Operation]:
        if holder in self._new:
            path = self._new[holder].path
        elif (record := self._resolve(holder)) and can_gain(record) and not self._has(record, link):
            path = record.path
        else:
            return []
        if link.type == SUPERSEDED_BY:
            return [SetKey(path, "status", "superseded"), AddValues(path, SUPERSEDED_BY, [link.target])]
        return [AddValues(path, "relations", [relation_entry(link)])]

    def _has(self, record: Record, link: Relation) -> bool:
        targets = [each.target for each in record.relations if each.type == link.type]
        held = map(self._resolve, record.superseded_by if link.type == SUPERSEDED_BY else targets)
        return any(each and each.id == link.target for each in held)


def deletion(record: Record) -> Item:
    reason = f"The source has deleted it. To remove its text as well: memtool forget {record.id}"
    return _update(record, "deprecate", reason, [retire(record)])


def _update(record: Record, action: str, reason: str, edits: list[Operation], selected: bool = False) -> Item:
    identity = " ".join(each.describe() for each in edits)
    return Item(
        "changed", action, (subject(record),), reason, tuple(edits), selected=selected, identity=identity
    )
