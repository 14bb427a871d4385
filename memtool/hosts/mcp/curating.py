"""The tools that show what upkeep there is to do. They change no record."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Any, Literal

from mcp.types import CallToolResult

from memtool.errors import MemtoolError
from memtool.hosts.mcp.parameters import Offset, Tags
from memtool.hosts.mcp.results import PAGE_CHARACTERS, fitted, page
from memtool.hosts.mcp.service import Serving

if TYPE_CHECKING:
    from memtool.proposals.runs import Run
    from memtool.records.bullets import Bullet
    from memtool.workflows.workspace import Workspace

Curator = Literal["health", "hygiene", "consolidate", "distill", "meta-consolidate"]
_KEY_CHARACTERS = 10
# What stands beside a page of items.
_HEAD_CHARACTERS = PAGE_CHARACTERS // 4


def bullet_key(bullet: "Bullet") -> str:
    return bullet.key[:_KEY_CHARACTERS]


def inbox(service: Serving, offset: Offset = 0) -> CallToolResult:
    """List the staged bullets that wait to become records, each with a key and a suggested kind and name."""
    from memtool.curate.distill.candidates import suggestion_for
    from memtool.workflows.inbox import waiting

    workspace = service.workspace
    bullets, layout = waiting(workspace), workspace.store.layout
    rows = ({"key": bullet_key(each), **suggestion_for(each, layout)} for each in bullets[offset:])
    return service.maintenance_reply({"count": len(bullets), **page("bullets", rows, offset, len(bullets))})


def curate(
    service: Serving,
    curator: Curator | None = None,
    run: str = "",
    offset: Offset = 0,
    project: str = "",
    tags: Tags = (),
    all: bool = False,
) -> CallToolResult:
    """Propose upkeep; no record changes. health: what is due. hygiene: conflicts, duplicates, stale records.
    consolidate (takes tags): merges, relations, tiles. distill: the inbox. meta-consolidate: candidates for
    principles. all lifts the cap on items. To page or resume a review, give run (a name, a curator, or
    "latest") instead of curator. Judge the items, then call decide."""
    from memtool.workflows import applying

    workspace = service.workspace
    if run:
        if run.startswith("meta-consolidat"):  # The curator ends in -e, and its runs in -ion.
            data = _candidates(_earlier_candidates(workspace, run), offset)
        else:
            data = _items(workspace, applying.open_run(workspace, run), offset)
    elif curator is None or offset:
        raise MemtoolError('Give `curator` to start a run, or `run` (such as "latest") to page through one.')
    elif (tags and curator != "consolidate") or (project and curator not in ("hygiene", "consolidate")):
        raise MemtoolError("`project` narrows hygiene and consolidate, and `tags` consolidate. Leave it out.")
    elif curator == "health":
        data = _health(workspace)
    elif curator == "meta-consolidate":
        from memtool.workflows.meta_consolidating import meta_consolidate

        data = _candidates(meta_consolidate(workspace), 0)
    else:
        data = _items(workspace, _propose(workspace, curator, project or None, tags, all), 0)
    return service.maintenance_reply(data)


def _propose(
    workspace: "Workspace", curator: str, project: str | None, tags: tuple[str, ...], everything: bool
) -> "Run":
    from memtool.curate.consolidate.selection import Selection
    from memtool.workflows import consolidating, curating, distilling

    if curator == "hygiene":
        return curating.hygiene(workspace, project, everything)
    if curator == "consolidate":
        return consolidating.consolidate(workspace, Selection(tags, (), project), everything=everything)
    return distilling.distill(workspace, everything)


def _items(workspace: "Workspace", run: "Run", offset: int) -> dict[str, Any]:
    from memtool.workflows.applying import item_states

    states, head = item_states(workspace, run), run.as_json()
    items = head.pop("items")
    rows = (item | {"state": states[item["n"]]} for item in items[offset:])
    return {
        **fitted(head, _HEAD_CHARACTERS),
        "states": dict(Counter(states.values())),
        **page("items", rows, offset, len(items)),
    }


def _health(workspace: "Workspace") -> dict[str, Any]:
    from memtool.workflows.health import report

    standing, due = report(workspace)
    return {"summary": standing.line(), **standing._asdict(), "due": fitted([each._asdict() for each in due])}


def _earlier_candidates(workspace: "Workspace", run: str) -> Any:
    from memtool.proposals.plain_reports import find_report
    from memtool.proposals.runs import META_CONSOLIDATION

    file = find_report(workspace.store, META_CONSOLIDATION, run).file(workspace.store, ".json")
    try:
        report = json.loads(file.read_bytes())
        return report | {"run": report["run"], "candidates": list(report["candidates"])}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise MemtoolError(f"{file.name} cannot be read ({error!r}). Run meta-consolidate again.") from error


def _candidates(report: dict[str, Any], offset: int) -> dict[str, Any]:
    candidates = report.pop("candidates")
    if candidates:
        report["next"] = f"Only the user makes a principle, with `memtool ratify {report['run']} N`."
    return {
        **fitted(report, _HEAD_CHARACTERS),
        **page("candidates", candidates[offset:], offset, len(candidates)),
    }
