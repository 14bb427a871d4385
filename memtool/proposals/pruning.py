"""Clearing away the reports of runs that are settled."""

import shutil

from memtool.errors import MemtoolError
from memtool.proposals.decided import decided_fingerprints
from memtool.proposals.history import applied_numbers, run_state_folder
from memtool.proposals.runs import Run, load_run, run_names
from memtool.store.store import Store

# So many runs stay whatever their state, so that a recent apply can be undone.
KEPT_RUNS = 20


def prune(store: Store, newest: Run) -> None:
    """Remove old runs in which every item is applied, rejected or proposed again."""
    names = run_names(store)
    # The latest run of each command tells `health` when it last ran.
    latest = {name.command: name for name in names}.values()
    if not (old_names := [name for name in names[:-KEPT_RUNS] if name not in latest]):
        return
    settled = decided_fingerprints(store) | {item.fingerprint for item in newest.proposal.items}
    for name in old_names:
        try:
            items = load_run(store, name).proposal.items
        except MemtoolError:
            continue
        applied = applied_numbers(store, name)
        if all(item.n in applied or item.fingerprint in settled for item in items):
            for file in name.file(store, "").parent.glob(f"{name.stamp}.*"):
                file.unlink()
            shutil.rmtree(run_state_folder(store, name), ignore_errors=True)
