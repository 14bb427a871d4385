"""Keeping a secret that somebody typed into a record out of reports and patches."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from memtool.proposals.proposal import Item
from memtool.store.journal import Change
from memtool.store.store import Store
from memtool.text.secrets import find_secrets, redact


def redacted_item(item: Item) -> Item:
    subjects = []
    for each in item.subjects:
        shown = redact(each.quote)
        words = tuple(word for word in each.words if shown == each.quote or word in shown)
        subjects.append(each._replace(title=redact(each.title), quote=shown, words=words))
    return replace(item, subjects=tuple(subjects), reason=redact(item.reason))


def redacted_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {redact(key): redacted_json(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [redacted_json(part) for part in value]
    return redact(value) if isinstance(value, str) else value


def records_with_secrets(store: Store, changes: Iterable[Change]) -> set[str]:
    """Their paths. A staging file does not count, since a patch can do without it."""
    records = (each for each in changes if not each.path.startswith(f"{store.layout.staging}/"))
    return {each.path for each in records if find_secrets(each.before or "")}


def kept_from_patch(item: Item, paths: Collection[str]) -> Item:
    """Not preselected, if it edits one of these records: a diff quotes its file, and must stay exact."""
    path = next((each.path for each in item.operations if each.path in paths), None)
    if not (path and item.selected):
        return item
    why = f"Not preselected, since {path} holds what looks like a secret: see `memtool check`."
    return replace(item, selected=False, reason=f"{item.reason} {why}")
