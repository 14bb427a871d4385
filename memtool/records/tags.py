"""The tags by which commit entries, decisions and scopes are known. Letter case never matters."""

from memtool.records.record import Record

COMMIT_TAG = "accountable-commit"
DECISION_TAG = "decision"
REJECTED_PREFIX = "rejected:"
SCOPE_PREFIX = "scope:"


def scopes_of(record: Record) -> frozenset[str]:
    """The names in its `scope:` tags."""
    tags = map(str.casefold, record.tags)
    return frozenset(tag.removeprefix(SCOPE_PREFIX) for tag in tags if tag.startswith(SCOPE_PREFIX))
