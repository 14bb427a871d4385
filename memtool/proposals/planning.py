"""From items to the exact file changes that they amount to."""

from collections.abc import Iterable

from memtool.errors import MemtoolError
from memtool.proposals.operations import BarTexts, CreatePersonal, Operation, RemoveBullets
from memtool.store import files
from memtool.store.journal import Change
from memtool.store.permissions import require_decision_file, require_writable
from memtool.store.store import Store


def plan(store: Store, operations: Iterable[Operation]) -> list[Change]:
    operations = [each for each in operations if not isinstance(each, CreatePersonal)]
    for path, bars in dict.fromkeys((each.path, isinstance(each, BarTexts)) for each in operations):
        (require_decision_file if bars else require_writable)(store, path)
    return _changes_of(store, operations)


def _changes_of(store: Store, operations: Iterable[Operation]) -> list[Change]:
    """Operations on one file run in order, each on the result of the last."""
    changes: dict[str, Change] = {}
    for operation in _merged(operations):
        path = operation.path
        if path not in changes:
            text = files.read_text(store, path)
            changes[path] = Change(path, text, text)
        try:
            changes[path] = changes[path]._replace(after=operation.run(changes[path].after))
        except MemtoolError as error:
            raise MemtoolError(f"Cannot change {path}: {error}.") from error
    return [change for change in changes.values() if change.before != change.after]


def _merged(operations: Iterable[Operation]) -> list[Operation]:
    """One pass over a file for all of its bullets, and after the records that are made of them."""
    others = []
    keys: dict[tuple[bool, str], list[str]] = {}
    barred: dict[str, list[str]] = {}
    for operation in operations:
        if isinstance(operation, RemoveBullets):
            keys.setdefault((operation.missing_ok, operation.path), []).extend(operation.keys)
        elif isinstance(operation, BarTexts):
            barred.setdefault(operation.path, []).extend(operation.fingerprints)
        else:
            others.append(operation)
    return [
        *others,
        *(BarTexts(path, fingerprints) for path, fingerprints in barred.items()),
        *(RemoveBullets(path, own, missing_ok) for (missing_ok, path), own in sorted(keys.items())),
    ]
