"""What a decision makes of an item: the chosen answer, another relation type, new words or scopes."""

from dataclasses import replace

from memtool.errors import MemtoolError
from memtool.proposals.decisions import PERSONAL, TEAM, Decision
from memtool.proposals.operations import AddValues, Create, Operation, SetBody
from memtool.proposals.proposal import Item, Subject
from memtool.records.editing import set_body
from memtool.records.record import RELATION_TYPES


def as_decided(item: Item, decision: Decision) -> Item:
    """The item with the operations that the decision calls for."""
    decided = _chosen(item, decision)
    if decision.type:
        decided = _retyped(decided, decision.type)
    if decision.text is not None:
        decided = _reworded(decided, decision)
    scopes = [
        AddValues(_subject(item, id).path, "applies_when", [scope])
        for id, scope in (decision.scopes or {}).items()
        if scope
    ]
    return replace(decided, operations=(*decided.operations, *scopes))


def _chosen(item: Item, decision: Decision) -> Item:
    is_personal = item.details.get("personal", False)
    if decision.choice == (PERSONAL if is_personal else TEAM):
        decision = decision._replace(choice=None)
    elif decision.choice == PERSONAL:
        raise MemtoolError(
            f"Item {item.n} is not for the personal store. To send a bullet there, give it "
            '"personal": true in `memtool distill --batch`.'
        )
    if choice := item.choices.get(decision.choice or ""):
        return replace(item, operations=choice.operations, action=choice.label)
    if not decision.choice:
        # New words or scopes settle a finding by themselves. A duplicate's are for the record that stays.
        if (decision.text is not None or decision.scopes) and not _creates(item) and item.kind != "duplicate":
            return replace(item, operations=(), action="reword" if decision.text else "add a scope")
        if item.operations:
            return item
    if item.choices:
        answers = "; ".join(f"{item.n}={name} ({each.label})" for name, each in item.choices.items())
        raise MemtoolError(f"Item {item.n} needs one of these answers: {answers}.")
    if decision.choice:
        raise MemtoolError(f"Item {item.n} asks no question. Give its number alone.")
    raise MemtoolError(f"Item {item.n} has no change that memtool can make. Edit by hand, or reject it.")


def _retyped(item: Item, kind: str) -> Item:
    def adds_relation(operation: Operation) -> bool:
        return isinstance(operation, AddValues) and operation.key == "relations"

    if kind not in RELATION_TYPES:
        raise MemtoolError(f"Item {item.n}: `{kind}` is not one of {', '.join(RELATION_TYPES)}.")
    if not any(map(adds_relation, item.operations)):
        raise MemtoolError(f"Item {item.n} adds no relation, so it takes no `type`.")
    operations = [
        replace(each, values=[entry | {"type": kind} for entry in each.values])
        if isinstance(each, AddValues) and adds_relation(each)
        else each
        for each in item.operations
    ]
    return replace(item, operations=tuple(operations), action=f"link as {kind}")


def _reworded(item: Item, decision: Decision) -> Item:
    if not (text := decision.text or "").strip():
        raise MemtoolError(f"Item {item.n}: the new text is empty. Give some, or leave `text` out.")
    if not decision.record and _creates(item):
        operations = [
            replace(each, text=set_body(each.text, text)) if isinstance(each, Create) else each
            for each in item.operations
        ]
        return replace(item, operations=tuple(operations))
    if not decision.record and item.kind in ("conflict", "relation"):
        raise MemtoolError(f"Item {item.n}: say with `record` which to reword: {' or '.join(item.records)}.")
    reworded = _subject(item, decision.record or next(iter(item.records), ""))
    return replace(item, operations=(*item.operations, SetBody(reworded.path, text)))


def _creates(item: Item) -> bool:
    return any(isinstance(each, Create) for each in item.operations)


def _subject(item: Item, id: str) -> Subject:
    if id not in item.records:
        raise MemtoolError(f"Item {item.n} concerns {', '.join(item.records) or 'no record'}, not `{id}`.")
    return item.subjects[item.records.index(id)]
