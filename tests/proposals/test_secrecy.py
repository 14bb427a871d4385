import pytest

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
OLD, NEW = "Xk9fQ2mZ" + "7pLw_4Rt8", "Zq3vB8nH" + "1cYs_6Ue5"
FACT = "Invoices are rounded half up to the cent."


@pytest.fixture
def leaky(project):
    for id in "ab":
        project.write(id, f"The deploy bot logs in with {TOKEN} on CI.")
    project.write("c", f"The staging database password is {OLD} for now.")
    project.write("d", f"The staging database password is {NEW} for now.")
    project.write("e", FACT, importance=7)
    project.write("f", FACT, evidence=[{"ref": "chat", "note": f"Use {TOKEN}"}, {"ref": "pr-1"}])
    for id, job in (("g", "export"), ("h", "backup")):
        project.write(id, f"The {job} failed, since its password is `{OLD}` and expired.", tags=["incident"])
    for id in "xy":
        project.write(id, "Labels are kept as PDF files.")
    return project


@pytest.mark.parametrize("command", ["hygiene", "consolidate"])
def test_a_secret_typed_into_a_record_reaches_no_report_and_no_patch(leaky, command):
    printed = leaky.run(command).output
    shown = " ".join([printed, *map(bytes.decode, leaky.files("reports").values())]).casefold()
    assert [each for each in (TOKEN, OLD, NEW) if each[:8].casefold() in shown] == []


def test_the_patch_applies_without_such_records_and_apply_still_edits_them(leaky):
    run = leaky.json("hygiene")
    assert ["c", "d"] in [item["records"] for item in run["items"] if item["kind"] == "conflict"]
    duplicates = {item["records"][0]: item for item in run["items"] if item["kind"] == "duplicate"}
    assert [id for id, item in duplicates.items() if item["selected"]] == ["x"]
    assert "memory/entries/b.md holds what looks like a secret" in duplicates["a"]["reason"]
    leaky.git("apply", run["patch"])
    leaky.run("apply", "latest", "--yes", "--only", f"{duplicates['a']['n']},{duplicates['e']['n']}")
    assert all("superseded" in leaky.read(f"memory/entries/{id}.md") for id in "bfy")
    assert "pr-1" in leaky.read("memory/entries/e.md")
