"""A person's or an agent's answers to a run, as they are typed or sent."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from memtool.errors import MemtoolError

# The answers to a bullet that may be one person's alone.
PERSONAL, TEAM = "personal", "team"
# Keeps a mistyped range from filling the memory.
_BEYOND_ANY_RUN = 10**7
_ACTIONS = {"accept": True, "reject": False}
_TEXT_FIELDS = ("choice", "type", "text", "record")


class Decision(NamedTuple):
    n: int
    accept: bool = True
    choice: str | None = None
    type: str | None = None
    """Another type for a proposed relation."""
    text: str | None = None
    """New words for the record that the item creates, or for `record`."""
    record: str | None = None
    scopes: Mapping[str, str] | None = None
    """When each of the item's records applies, by id."""


def parse_selection(parts: Iterable[int | str]) -> list[Decision]:
    """From `1`, `2-4` and `5=a`, also joined by commas. A ValueError says what is wrong."""
    decisions: dict[int, Decision] = {}
    for part in ",".join(map(str, parts)).replace(",", " ").split():
        numbers, _, choice = part.partition("=")
        first, _, last = numbers.partition("-")
        last = last or first
        if not (first.isdecimal() and last.isdecimal() and int(first) <= int(last) < _BEYOND_ANY_RUN):
            raise ValueError(f"`{part}` is not an item number, a range such as 2-4, or an answer such as 5=a")
        for n in range(int(first), int(last) + 1):
            decisions[n] = Decision(n, choice=choice.lower() or None)
    if not decisions:
        raise ValueError("no item number was given")
    return list(decisions.values())


def parse_decisions(data: Any, origin: str) -> list[Decision]:
    """From a list of objects, alone or under `decisions`."""
    entries = data.get("decisions", [data]) if isinstance(data, dict) else data
    if not isinstance(entries, list):
        raise MemtoolError(f'{origin}: give a list such as [{{"n": 1, "action": "accept"}}].')
    decisions: dict[int, Decision] = {}
    for position, entry in enumerate(entries, 1):
        try:
            decision = _decision(entry)
            if decisions.setdefault(decision.n, decision) != decision:
                raise ValueError(f"item {decision.n} is decided twice. Keep one")
        except ValueError as error:
            raise MemtoolError(f"{origin}, decision {position}: {error}.") from error
    return list(decisions.values())


def _decision(entry: Any) -> Decision:
    if not isinstance(entry, dict):
        raise ValueError('it is not an object such as {"n": 1, "action": "accept"}')
    given = {str(key).strip().lower(): value for key, value in entry.items() if value not in (None, "")}
    if unknown := given.keys() - {"n", "action", "scopes", "personal", *_TEXT_FIELDS}:
        raise ValueError(
            f"`{min(unknown)}` is none of n, action, scopes, personal, {', '.join(_TEXT_FIELDS)}"
        )
    if not (n := str(given.get("n")).strip().removesuffix(".0")).isdecimal():
        raise ValueError("`n` must be an item's number")
    # Without an action, only an answer of some kind counts as acceptance.
    action = str(given.get("action", "accept" if len(given) > 1 else "")).strip().lower()
    if action not in _ACTIONS:
        raise ValueError("`action` must be accept or reject")
    scopes = given.get("scopes", {})
    texts = [given.get(field) for field in _TEXT_FIELDS]
    if not isinstance(scopes, dict) or not all(
        isinstance(each, str | None) for each in [*texts, *scopes.values()]
    ):
        raise ValueError(f"{', '.join(_TEXT_FIELDS)} take text, and `scopes` maps ids to text")
    choice, kind, text, record = texts
    choice, kind = (each and each.strip().lower() for each in (choice, kind))
    if "personal" in given:
        place = {"true": PERSONAL, "false": TEAM}.get(str(given["personal"]).strip().lower())
        if not place or (place == PERSONAL and choice not in (None, PERSONAL)):
            raise ValueError("`personal` must be true or false, and true takes no other `choice`")
        choice = choice or place
    return Decision(int(n), _ACTIONS[action], choice, kind, text, record, scopes or None)
