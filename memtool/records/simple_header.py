"""A shortcut for the common header of one-line values, on which the YAML parser takes most of indexing."""

import re
from typing import Any

_PLAIN = r"(?![Nn][Uu][Ll][Ll]\b)\w(?:[\w./@+()'-]|:(?=\w)| (?=[\w(]))*"
_QUOTED = r'"[^"\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]*"'
_SCALAR = re.compile(f"{_QUOTED}|{_PLAIN}")
_ITEM = f"(?:{_SCALAR.pattern})"
_LINE = re.compile(rf"([a-z_]{{1,50}}): (?:({_QUOTED}|{_PLAIN})|\[({_ITEM}(?:, {_ITEM})*|)\])")
# Longer headers are rare, and the real parser holds them to the limits.
_MAX_CHARACTERS = 4000


def simple_values(source: str) -> dict[str, Any] | None:
    """What `header.parse` would give, or None if the header needs the real parser."""
    if len(source) > _MAX_CHARACTERS:
        return None
    values: dict[str, Any] = {}
    for line in source.split("\n")[:-1]:
        if not (match := _LINE.fullmatch(line)) or match[1] in values:
            return None
        key, scalar, items = match.groups()
        values[key] = scalar.strip('"') if scalar else [each.strip('"') for each in _SCALAR.findall(items)]
    return values
