"""The lines in commit messages that tie a commit to its entry."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtool.records.record import digest_of
from memtool.store.git import Git

ENTRY, FOR = "Memtool-Entry", "Memtool-For"
# A squash indents or bullets the messages that it joins, and leaves their trailers in mid-text.
_TRAILER = re.compile(
    rf"^[ \t*>-]*{ENTRY}:[ \t]*(?P<id>[\w./-]+)[ \t\r]*$"
    rf"(?:\n[ \t*>-]*{FOR}:[ \t]*(?P<commit>[0-9a-f]+) (?P<mark>[0-9a-f]+))?",
    re.MULTILINE | re.IGNORECASE,
)
_MARK_CHARACTERS = 12


class _Logged(NamedTuple):
    commit: str
    mark: str
    """Of the author, the author's time and the subject, all of which a rebase keeps."""
    message: str


def entry_commits(git: Git, revisions: str = "HEAD") -> dict[str, list[str]]:
    """By entry id, newest first. For an entry that was added afterwards, the commit it explains leads."""
    log = list(_log(git, revisions))
    commits = {each.commit for each in log}
    found: dict[str, list[str]] = {}
    for at, each in enumerate(log):
        for trailer in _TRAILER.finditer(each.message):
            explained = trailer["commit"]
            if explained and explained not in commits:
                # Scripted commits can share a mark. The nearest one is the likeliest.
                explained = next((old.commit for old in log[at + 1 :] if old.mark == trailer["mark"]), None)
            known = found.setdefault(trailer["id"], [])
            known += [commit for commit in (explained, each.commit) if commit and commit not in known]
    return found


def entries_named(message: str) -> list[str]:
    return [trailer["id"] for trailer in _TRAILER.finditer(message)]


def trailers_for(git: Git, id: str, explained: str | None = None) -> str:
    lines = [f"{ENTRY}: {id}"]
    if explained:
        lines += [f"{FOR}: {each.commit} {each.mark}" for each in _log(git, f"{explained}^!")]
    return "\n".join(lines)


def _log(git: Git, revisions: str) -> Iterator[_Logged]:
    options = ("-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%ae %at %s%n%B")
    for text in (git.maybe("log", *options, "--end-of-options", revisions, "--") or "").split("\0")[:-1]:
        commit, origin, message = text.split("\n", 2)
        yield _Logged(commit, digest_of(origin.encode())[:_MARK_CHARACTERS], message)
