"""A digest of what a change adds and removes, whatever lines it lands on."""

from collections.abc import Mapping

from memtool.provenance.canonical import files_of
from memtool.provenance.clone import is_shallow
from memtool.records.fields import text_of
from memtool.records.record import Record, digest_of
from memtool.store.git import Git

# Everything that a setting or an attribute could vary is fixed.
_OPTIONS = (
    *("-r", "--find-renames=50%", "-l1000", "--text", "--no-ext-diff", "--no-textconv", "--no-relative"),
    *("--diff-algorithm=myers", "--no-indent-heuristic", "--ignore-submodules=none", "--submodule=short"),
)
_MODE_LINES = (b"old mode", b"new mode", b"new file mode", b"deleted file mode")


def file_digests(git: Git, parent: str | None, tree: str, quoted: bool = True) -> dict[str, str]:
    """By path from the top of the repository, for each file that differs."""
    sides = (parent or git.empty_tree(), tree, "--")
    paths = git("diff-tree", *_OPTIONS, "-z", "--name-only", *sides).split("\0")[:-1]
    spelling = ("-c", f"core.quotepath={quoted}")
    patch = git.raw(*spelling, "diff-tree", *_OPTIONS, "-U0", "--src-prefix=a/", "--dst-prefix=b/", *sides)
    kept: dict[bytes, list[bytes]] = {}
    lines: list[bytes] = []
    in_hunks = False
    for line in patch.split(b"\n"):
        if line.startswith(b"diff --git "):
            # A file that becomes a link has two sections under one heading.
            lines, in_hunks = kept.setdefault(line, [line]), False
        elif line.startswith(b"@@"):
            in_hunks = True
        # Which side of a new block gets the blank line depends on the lines around it.
        elif line.startswith((b"+", b"-") if in_hunks else _MODE_LINES) and line[1:] not in (b"", b"\r"):
            lines.append(line)
    digests = (digest_of(b"\n".join(each)) for each in kept.values())
    return dict(zip(paths, digests, strict=True))


def commit_digests(git: Git, commit: str, quoted: bool = True) -> dict[str, str]:
    return file_digests(git, git.commit_of(f"{commit}^"), commit, quoted)


def change_digest(files: Mapping[str, str]) -> str:
    return "sha256:" + digest_of("".join(sorted(files.values())).encode())


def holds_change(git: Git, commit: str, digests: Mapping[str, str], entry: Record) -> bool:
    """Whether the commit, whose digests these are, has the entry's signed change, and maybe more."""
    # Stored entries may have been signed with names beyond ASCII left out of quotes.
    return _is_signed_for(digests, entry) or _is_signed_for(commit_digests(git, commit, quoted=False), entry)


def _is_signed_for(digests: Mapping[str, str], entry: Record) -> bool:
    signed_for = {path: digests[path] for path in files_of(entry) if path in digests}
    return change_digest(signed_for) == text_of(entry.header.get("change_digest"))


def can_compare(git: Git, commit: str) -> bool:
    """The oldest commit of a shallow clone seems to add every file."""
    return bool(git.commit_of(f"{commit}^")) or not is_shallow(git)
