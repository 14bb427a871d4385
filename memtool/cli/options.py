"""Options that several commands share, and what they are built from."""

import math
from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class NumberRange(click.FloatRange):
    """Click's own range lets `nan` through, since no comparison with it is true."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"give a number from {self.min} to {self.max}.", param, ctx)
        return number


def stacked(*options: Decorator) -> Decorator:
    """As if they were written above a command in this order."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


# Where a new record holds.
project_and_profile = stacked(
    click.option("--project", metavar="NAME", help="Default: none, so that it shows in every project."),
    click.option("--profile", metavar="NAME", help="Profiles never mix. Default: default."),
)
