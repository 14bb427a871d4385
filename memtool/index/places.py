"""Where the cache may live."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memtool.feedback import Feedback
from memtool.store.files import read_bytes
from memtool.store.scan import stamp_of
from memtool.store.store import Store, short_hash
from memtool.store.user_folders import user_folder

# Holds the stamp of a git index that did not list the cache. A clone cannot know the stamp of its own.
_UNTRACKED_NOTE = "untracked"


def cache_places(store: Store, feedback: Feedback) -> Iterator[Path | None]:
    """The best place first; each next one serves if the last cannot be written."""
    if reason := _distrust(store):
        feedback.notice(f"{store.relative(store.cache_folder)} is not used, because {reason}")
    elif os.access(store.cache_folder if store.cache_folder.exists() else store.home, os.W_OK):
        yield store.cache_folder
    yield spare_cache_folder(store)
    yield None


def spare_cache_folder(store: Store) -> Path:
    return user_folder("cache") / "stores" / short_hash(str(store.home))


def _distrust(store: Store) -> str | None:
    folder = store.cache_folder
    if not os.path.lexists(folder):
        return None
    if folder.is_symlink() or any(each.is_symlink() for each in folder.glob("*")):
        return "it is, or holds, a symbolic link. Delete it."
    if _is_tracked(store):
        return f"git tracks it. Run `git rm -r --cached {store.relative(folder)}`."
    return None


def _is_tracked(store: Store) -> bool:
    """Git is asked once for each state of its index: in a large repository that outlasts a search."""
    git_index, note = store.git_folder / "index", store.cache_folder / _UNTRACKED_NOTE
    if not git_index.exists():
        return False
    stamp = b"%d" % stamp_of(git_index.stat())
    with suppress(OSError):
        if read_bytes(note) == stamp:
            return False
    listed = _listed_by_git(store)
    if listed == b"":
        with suppress(OSError):
            note.write_bytes(stamp)
    return bool(listed)


def _listed_by_git(store: Store) -> bytes | None:
    """None if git cannot say, as in a repository that belongs to another user."""
    import subprocess

    folder = store.from_top(store.relative(store.cache_folder))
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "--", f":(icase,literal){folder}"]
    # In a hook of git's, this may name another index than the one whose stamp is noted.
    env = {name: value for name, value in os.environ.items() if name != "GIT_INDEX_FILE"}
    try:
        return subprocess.check_output(
            command, cwd=store.top, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
    except (FileNotFoundError, subprocess.CalledProcessError):
        return None
