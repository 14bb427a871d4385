import json

import pytest


def test_records_that_link_to_each_other_can_be_accepted(project):
    texts = {"a": "Jobs wait in a Postgres table.", "b": "Labels are printed at 300 dpi."}
    rows = [{"id": id, "content": text, "entryType": "semantic"} for id, text in texts.items()]
    rows += [{"sourceId": one, "relation": "supports", "targetId": other} for one, other in ("ab", "ba")]
    run = project.json("import", project.put("diary.json", json.dumps({"items": rows})))
    assert all(item["needs"] for item in run["items"])

    code, output = project.on_terminal("review", typed="y\nq\n")
    assert code == 1 and "link to the records of item 2" in output and not project.json("list")["records"]
    code, output = project.on_terminal("review", typed="y\ny\n")
    assert code == 0 and "answered so far: 1" in output
    assert project.json("list")["total"] == 2


def test_a_conflict_with_one_record_offers_no_second_side_to_reword(project):
    project.write("timeout", "The request timeout is 30 seconds.")
    project.put("CLAUDE.md", "- The request timeout is 60 seconds.\n")
    (item,) = project.json("import", project.root / "CLAUDE.md")["items"]
    assert item["kind"] == "conflict"

    code, output = project.on_terminal("review", typed="e\nb\ny\ny\n")
    assert code == 0 and "Reword which" not in output
    assert project.json("show", "timeout")["body"] == "b"


def test_any_rewording_that_is_refused_is_not_saved(project):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    project.write("a", "Use the thing.")
    project.run("hygiene")
    code, output = project.on_terminal("review", typed=f"e\nUse the token {token}.\nn\n")
    assert not any(token.encode() in data for data in project.files(".git/memtool").values())
    assert code == 0 and "Nothing was decided" in output


@pytest.mark.parametrize(
    ("typed", "chosen"),
    [("1=q", "q"), ("1=n", "n"), ("both", "both"), ("c", "C#"), ("c_2", "C++"), ("n", None)],
)
def test_a_project_may_have_any_name(project, typed, chosen):
    for n, name in enumerate(("C#", "C++", "both", "n", "q")):
        project.write(f"r{n}", "Invoices are rounded half up to the cent.", project=name)
    project.write("vague", "This project deploys on Tuesdays after the standup.")
    project.run("hygiene")
    code, output = project.on_terminal("review", typed=f"{typed}\ny\n")
    assert code == 0, output
    assert project.json("show", "vague")["project"] == chosen


def test_a_save_that_is_not_utf8_can_be_edited_again(project, monkeypatch):
    script = r"""if grep -q opens "$1"; then sed -i 's/caf.* opens/bar opens/' "$1"
    else printf 'The caf\351 opens at nine.\nIt shuts at five.\n' >"$1"; fi"""
    editor = project.put("editor.sh", f"#!/bin/sh\n{script}\n")
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    project.write("a", "Use\nit.")
    project.run("hygiene")
    code, output = project.on_terminal("review", typed="e\ny\ny\n")
    assert code == 0 and "not UTF-8" in output
    assert project.json("show", "a")["body"] == "The bar opens at nine.\nIt shuts at five."


def test_a_run_that_found_nothing_does_not_hide_the_one_before(project):
    project.put("CLAUDE.md", "- Always use pnpm, never npm.\n")
    run = project.json("import")["run"]
    project.run("hygiene")
    next_step = f"`memtool review {run}`"
    assert next_step in project.run("proposals", run).stdout
    assert next_step in project.run("apply", "latest").stdout
    assert next_step in project.on_terminal("review", typed="")[1]
    project.run("apply", run, "--yes")
    assert "No run has an open item" in project.run("apply", "latest").stdout
