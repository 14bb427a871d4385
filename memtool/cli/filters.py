"""The flags that narrow `search`, `pack` and `list`."""

import functools
from collections.abc import Callable
from datetime import datetime
from typing import Any

import click

from memtool.cli.options import Decorator, stacked
from memtool.index.filters import Filters
from memtool.records.dates import parse_date, parse_date_end
from memtool.records.fields import canonical_type, tag_list, text_list
from memtool.records.record import DEFAULT_PROFILE, KIND_FOLDERS

_KINDS = {word: kind for kind, folder in KIND_FOLDERS.items() for word in (kind, folder)}


def _tags(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(tag for value in values for tag in tag_list(value))


def _types(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(canonical_type(word) for value in values for word in text_list(value))


def _kinds(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return tuple(_KINDS[word.lower()] for value in values for word in text_list(value))
    except KeyError as error:
        raise click.BadParameter(f"{error} is not one of {', '.join(KIND_FOLDERS)}.") from error


def _date(context: click.Context, option: click.Parameter, value: str | None) -> datetime | None:
    if value is None:
        return None
    try:
        return parse_date_end(value) if option.name == "until" else parse_date(value)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from error


def _pairs(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    parts = [value.partition("=") for value in values]
    if not all(key.strip() and equals for key, equals, _ in parts):
        raise click.BadParameter("write it as KEY=VALUE.")
    return tuple((key.strip(), value) for key, _, value in parts)


def _list_option(*names: str, **settings: Any) -> Decorator:
    return click.option(*names, multiple=True, **settings)


TAG_OPTIONS = [
    _list_option("--tags", callback=_tags, metavar="A,B", help="Only records with all of these tags."),
    _list_option("--exclude-tags", callback=_tags, metavar="A,B", help="No records with any of these tags."),
]
_OPTIONS = [
    *TAG_OPTIONS,
    _list_option(
        "--type", "types", callback=_types, metavar="A,B", help="Only these types, such as procedural."
    ),
    _list_option(
        "--kind", "kinds", callback=_kinds, metavar="A,B", help="Only these kinds, such as entry or l1."
    ),
    click.option("--project", metavar="NAME", help="Only this project's records, and global ones."),
    click.option("--profile", default=DEFAULT_PROFILE, metavar="NAME", help="Use this profile's records."),
    click.option("--since", callback=_date, metavar="DATE", help="Only records of this date or later."),
    click.option("--until", callback=_date, metavar="DATE", help="Only records of this date or earlier."),
    _list_option(
        "--where", callback=_pairs, metavar="KEY=VALUE", help="Only records with this header value."
    ),
    click.option("--all", "include_retired", is_flag=True, help="Include superseded and deprecated records."),
]


def filter_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the flags to a command, which receives them as `filters`."""

    @functools.wraps(function)
    def run(*arguments: Any, **parameters: Any) -> None:
        filters = Filters(**{name: parameters.pop(name) for name in Filters._fields})
        function(*arguments, filters=filters, **parameters)

    return stacked(*_OPTIONS)(run)
