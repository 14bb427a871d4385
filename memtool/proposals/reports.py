"""The one writer: any proposal becomes a report for people, its JSON and a patch."""

import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from urllib.parse import quote

from memtool.errors import MemtoolError
from memtool.proposals.decided import decided_fingerprints
from memtool.proposals.history import applied_numbers, run_state_folder
from memtool.proposals.marking import marked
from memtool.proposals.operations import RemoveBullets
from memtool.proposals.patches import patch_of
from memtool.proposals.planning import plan
from memtool.proposals.proposal import BEST, Item, Proposal
from memtool.proposals.runs import Run, load_run, new_run_name, run_names
from memtool.proposals.secrecy import kept_from_patch, records_with_secrets, redacted_item
from memtool.store import files
from memtool.store.journal import Change
from memtool.store.store import Store
from memtool.store.templates import render

# So many runs stay whatever their state, so that a recent apply can be undone.
KEPT_RUNS = 20
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&]|\b_|_\b")


def write_run(store: Store, proposal: Proposal, now: datetime) -> Run:
    """The caller holds the lock."""
    proposal = replace(proposal, items=tuple(map(redacted_item, proposal.items)))
    name = new_run_name(store, proposal.command, now)
    changes = _preselected_changes(store, proposal)
    if paths := records_with_secrets(store, changes):
        proposal = replace(proposal, items=tuple(kept_from_patch(item, paths) for item in proposal.items))
        changes = _preselected_changes(store, proposal)
    patch_file = name.file(store, ".patch")
    report_file = name.file(store, ".md")
    run = Run(name, proposal, store.relative(report_file), store.relative(patch_file) if changes else None)
    if changes:
        files.replace(patch_file, patch_of(store, changes, _private_staging(proposal)).encode())
    template = "reports/distill.md.j2" if proposal.command == "distill" else "reports/proposal.md.j2"
    files.replace(report_file, render_items(template, run, proposal.items).encode())
    # Last, because a run exists once its JSON does.
    files.replace(name.file(store, ".json"), run.stored().encode())
    _prune(store, run)
    return run


def _preselected_changes(store: Store, proposal: Proposal) -> list[Change]:
    return plan(store, (each for item in proposal.items if item.selected for each in item.operations))


def _private_staging(proposal: Proposal) -> set[str]:
    personal = (item for item in proposal.items if item.details.get("personal"))
    return {each.path for item in personal for each in item.operations if isinstance(each, RemoveBullets)}


def render_items(template: str, run: Run, items: Iterable[Item]) -> str:
    up = "../" * run.report.count("/")
    return render(
        template,
        run=run,
        items=list(items),
        best=BEST,
        text=markdown_text,
        bold=_with_bold_words,
        href=lambda path: up + quote(path),
    )


def markdown_text(text: str) -> str:
    """On one line, and inert."""
    return _escaped(" ".join(text.split()))


def _escaped(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(lambda match: "\\" + match[0], text)


def _with_bold_words(text: str, words: Iterable[str]) -> str:
    parts = marked(" ".join(text.split()), words)
    return "".join(f"**{_escaped(part)}**" if decides else _escaped(part) for part, decides in parts)


def _prune(store: Store, newest: Run) -> None:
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
