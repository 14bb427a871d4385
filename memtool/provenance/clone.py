"""What this clone holds, lacks and ignores."""

from collections.abc import Iterable
from contextlib import suppress

from memtool.store.git import Git, GitError, read_blobs


def is_shallow(git: Git) -> bool:
    return git.maybe("rev-parse", "--is-shallow-repository") == "true"


def read_texts(git: Git, names: Iterable[str]) -> dict[str, str]:
    """As `read_blobs`, without the binary ones."""
    blobs = read_blobs(git, names).items()
    return {name: data.decode("utf-8-sig", "replace") for name, data in blobs if b"\0" not in data}


def ignored_among(git: Git, paths: Iterable[str]) -> set[str]:
    # Git fails if none is ignored.
    with suppress(GitError):
        if listed := "".join(f"./{path}\0" for path in paths):
            ignored = git("check-ignore", "--no-index", "--stdin", "-z", input=listed.encode())
            return {path.removeprefix("./") for path in ignored.split("\0")}
    return set()
