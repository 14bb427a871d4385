"""A three-way merge of headers, key by key. Each key keeps the lines that one side wrote, where it can."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from memtool.errors import MemtoolError
from memtool.records import editing
from memtool.records import header as headers
from memtool.records.header import parse_yaml
from memtool.records.merging_lines import LineMerge, Merged, conflict
from memtool.records.merging_values import DisagreementError, changed_one, merged_value

# A key's own lines, or the comments and blank lines above it. The last comments stand above the key "".
_Part = tuple[str, bool]


def merge_headers(sources: Sequence[str], lines: LineMerge) -> Merged:
    """The YAML of base, ours and theirs. HeaderError if one of them cannot be taken apart."""
    _, ours, theirs = sides = [_parts(source) for source in sources]
    order = list(ours)
    place = 0
    for part in theirs:
        if part in ours:
            place = order.index(part) + 1
        else:
            order.insert(place, part)
            place += 1
    merged = []
    for key, is_comment in order:
        texts = [side.get((key, is_comment), "") for side in sides]
        merged.append(lines(*texts) if is_comment else _merged_key(key, texts, lines))
    result = Merged("".join(each.text for each in merged), all(each.clean for each in merged))
    if result.clean:
        parse_yaml(result.text)
    return result


def _merged_key(key: str, texts: Sequence[str], lines: LineMerge) -> Merged:
    with suppress(DisagreementError):
        return Merged(changed_one(*texts), True)
    base, ours, theirs = texts
    try:
        value = merged_value(key, *(parse_yaml(text).values.get(key) for text in texts))
    except DisagreementError:
        by_line = lines(*texts)
        with suppress(headers.HeaderError):
            # A list or a block of text that was changed in two places.
            if by_line.clean and parse_yaml(by_line.text).values and key != "applies_to":
                return by_line
        return conflict(ours, theirs, lines)
    if value is None:
        return Merged("", True)
    with suppress(headers.HeaderError):
        if (by_line := lines(*texts)).clean and parse_yaml(by_line.text).values == {key: value}:
            return by_line
    # Start from the side that wrote a comment, else from one that needs no edit.
    starts = sorted(
        filter(None, (ours, theirs)),
        key=lambda text: (text.count(" #") <= base.count(" #"), parse_yaml(text).values[key] != value),
    )
    try:
        return Merged(_with_value(starts[0], key, value), True)
    except MemtoolError:
        return conflict(ours, theirs, lines)


def _with_value(source: str, key: str, value: Any) -> str:
    fence = "---\n"
    text = fence + source + fence
    held = parse_yaml(source).values[key]
    if isinstance(held, list) and isinstance(value, list) and value[: len(held)] == held:
        text = editing.add_values(text, key, value[len(held) :])
    return editing.set_key(text, key, value).removeprefix(fence).removesuffix(fence)


def _parts(source: str) -> dict[_Part, str]:
    header = parse_yaml(source)
    parts, position = {}, 0
    for key, entry in header.entries.items():
        start = source.rfind("\n", 0, headers.start_of(entry.key)) + 1
        end = source.index("\n", len(source[: headers.end_of(entry.value)].rstrip())) + 1
        if start < position or parse_yaml(source[start:end]).values != {key: header.values[key]}:
            raise headers.HeaderError(entry.line, "the keys do not stand on lines of their own")
        parts[key, True], parts[key, False] = source[position:start], source[start:end]
        position = end
    return parts | {("", True): source[position:]}
