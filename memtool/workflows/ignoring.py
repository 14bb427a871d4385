"""Which of the store's files git ignores."""

from collections.abc import Iterable

from memtool.store.git import GitError, OfflineGit
from memtool.store.store import Store


def ignored_by_git(store: Store, paths: Iterable[str]) -> list[str]:
    """Git starts at the top: a clone can dress any folder below as a repository, whose config runs code."""
    named = {f"./{store.from_top(path)}": path for path in paths}
    if not named:
        return []
    asked = "".join(f"{name}\0" for name in named).encode()
    try:
        listed = OfflineGit(store.top).raw("check-ignore", "-z", "--stdin", input=asked)
    except GitError:  # None is ignored, or this is no repository.
        return []
    return [named[name] for name in listed.decode().split("\0")[:-1]]
