"""Items as JSON. Stored reports use this form, so it only ever gains fields."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from memtool.proposals.operations import BY_NAME, Operation
from memtool.proposals.proposal import Choice, Item, Subject

_NAMES = {operation: name for name, operation in BY_NAME.items()}


def item_json(item: Item) -> dict[str, Any]:
    """What callers see."""
    quotes = [{"id": each.id, "text": each.quote, "words": list(each.words)} for each in item.subjects]
    return {
        "n": item.n,
        "kind": item.kind,
        "records": item.records,
        "selected": item.selected,
        "reason": item.reason,
        "action": item.action,
        "quotes": [quote for quote in quotes if quote["text"]],
        "choices": {name: choice.label for name, choice in item.choices.items()},
        **item.details,
    }


def stored_item(item: Item) -> dict[str, Any]:
    """What callers see, and under `plan` all that is needed to carry the item out."""
    return item_json(item) | {
        "plan": {
            "identity": item.identity,
            "details": list(item.details),
            "subjects": [each._asdict() for each in item.subjects],
            "operations": _stored(item.operations),
            "choices": {name: _stored(choice.operations) for name, choice in item.choices.items()},
        }
    }


def item_from_stored(data: Mapping[str, Any]) -> Item:
    plan = data["plan"]
    return Item(
        n=int(data["n"]),
        kind=data["kind"],
        action=data["action"],
        reason=data["reason"],
        selected=data["selected"],
        subjects=tuple(Subject(**each | {"words": tuple(each["words"])}) for each in plan["subjects"]),
        operations=_operations(plan["operations"]),
        choices={
            name: Choice(data["choices"][name], _operations(each)) for name, each in plan["choices"].items()
        },
        details={key: data[key] for key in plan["details"]},
        identity=plan["identity"],
    )


def _stored(operations: Iterable[Operation]) -> list[dict[str, Any]]:
    return [{"op": _NAMES[type(each)], **asdict(each)} for each in operations]


def _operations(stored: Iterable[Mapping[str, Any]]) -> tuple[Operation, ...]:
    return tuple(BY_NAME[each["op"]](**{key: each[key] for key in each if key != "op"}) for each in stored)
