"""The tags by which commit entries, decisions and scopes are known. Letter case never matters."""

from collections.abc import Iterable

from memtool.records.record import Record

COMMIT_TAG = "accountable-commit"
DECISION_TAG = "decision"
REJECTED_PREFIX = "rejected:"
SCOPE_PREFIX = "scope:"


def tagged(record: Record, *tags: str) -> bool:
    return any(tag.casefold() in tags for tag in record.tags)


def rejected_in(tags: Iterable[str]) -> list[str]:
    """The names in the `rejected:` tags, as they are written."""
    return [tag[len(REJECTED_PREFIX) :].strip() for tag in tags if tag.casefold().startswith(REJECTED_PREFIX)]


def scopes_of(record: Record) -> frozenset[str]:
    """The names in its `scope:` tags."""
    tags = map(str.casefold, record.tags)
    return frozenset(tag.removeprefix(SCOPE_PREFIX) for tag in tags if tag.startswith(SCOPE_PREFIX))
