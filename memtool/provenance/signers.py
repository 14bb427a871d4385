"""`allowed_signers`, beside memtool.toml: whose keys the store trusts. The format is OpenSSH's."""

import re

from memtool.store import files
from memtool.store.store import Store

_PRINCIPALS = re.compile(r'^\s*(?:"[^"]*"|\S+)')


def signers_path(store: Store) -> str:
    return store.relative(store.home / "allowed_signers")


def allowed_signers(store: Store) -> str:
    """For ssh-keygen, which minds a BOM, line ends and the letter case of an address."""
    text = (files.read_text(store, signers_path(store)) or "").removeprefix("\ufeff")
    return "".join(_PRINCIPALS.sub(lambda found: found[0].lower(), line) + "\n" for line in text.splitlines())


def lines_for(text: str, email: str, public_key: str) -> list[str]:
    """The lines that name both this address and this key."""
    lines = (line.strip() for line in text.removeprefix("\ufeff").splitlines() if public_key in line)
    return [line for line in lines if email.lower() in line.split()[0].strip('"').lower().split(",")]
