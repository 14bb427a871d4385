"""The curators that can be run by name. Each takes a workspace and `everything`."""

from collections.abc import Callable

from memtool.proposals.runs import Run
from memtool.workflows.consolidating import consolidate
from memtool.workflows.curating import hygiene
from memtool.workflows.distilling import distill

CURATORS: dict[str, Callable[..., Run]] = {"distill": distill, "hygiene": hygiene, "consolidate": consolidate}
