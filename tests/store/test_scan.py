import os

from memtool.store.scan import checksum_of, scan
from memtool.store.store import open_store


def listing(project):
    return scan(open_store(project.root))


def test_only_visible_markdown_counts(project):
    wanted = {"memory/a.md", "memory/deep/er/B.MD", "memory/c.markdown", "memory/folder.md/d.md"}
    skipped = {"memory/.trash/x.md", "memory/.#a.md", "memory/a.md~", "memory/~$a.md", "memory/a.txt", "b.md"}
    for path in wanted | skipped:
        project.put(path, "text")
    os.mkfifo(project.root / "memory/pipe.md")
    assert set(listing(project).files) == wanted


def test_links_that_leave_the_repository_are_named_and_not_followed(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.md").write_text("private")
    (project.root / "memory/file.md").symlink_to(tmp_path / "outside/secret.md")
    (project.root / "memory/folder").symlink_to(tmp_path / "outside")
    (project.root / "memory/git.md").symlink_to("../.git/config")
    found = listing(project)
    assert not found.files
    assert {each.path for each in found.problems} == {"memory/file.md", "memory/folder", "memory/git.md"}


def test_links_inside_are_followed_once(project):
    project.put("notes/a.md", "text")
    project.put("memory/real/b.md", "text")
    for name, target in {"notes": "../notes", "alias": "real", "up": "..", "gone.md": "nothing.md"}.items():
        (project.root / "memory" / name).symlink_to(target)
    found = listing(project)
    assert set(found.files) == {"memory/notes/a.md", "memory/real/b.md"}
    assert [(each.path, each.severity) for each in found.problems] == [("memory/gone.md", "warning")]


def test_sources_are_listed_and_a_missing_one_is_named(project):
    project.put("memtool.toml", 'sources = ["docs/adr", "typo"]')
    project.put("docs/adr/1.md", "text")
    found = listing(project)
    assert set(found.files) == {"docs/adr/1.md"}
    assert [each.path for each in found.problems] == ["typo"]


def test_a_name_that_is_not_utf8_is_named(project):
    project.put(os.fsdecode(b"memory/caf\xe9.md"), "text")
    assert [each.path for each in listing(project).problems] == ["memory/caf\ufffd.md"]


def test_the_checksum_changes_when_two_files_trade_places():
    """As they do, with their stamps intact, when two folders swap names."""
    for n in range(50):
        a, b, one, other = f"memory/a/{n}.md", f"memory/b/{n}.md", hash((n, 1)), hash((n, 2))
        assert checksum_of({a: one, b: other}) != checksum_of({a: other, b: one})


def test_a_link_to_an_ignored_secret_is_not_read(project):
    project.put(".gitignore", ".env\nlocal.md\n")
    for name, target in {"env.md": ".env", "local.md": "local.md", "readme.md": "README"}.items():
        project.put(target, "text")
        (project.root / "memory" / name).symlink_to(f"../{target}")
    found = listing(project)
    assert set(found.files) == {"memory/local.md", "memory/readme.md"}
    assert [(each.path, each.severity) for each in found.problems] == [("memory/env.md", "warning")]


def test_a_source_with_a_nul_is_refused(project):
    project.put("memtool.toml", 'sources = ["a\\u0000"]')
    assert "NUL" in project.run("index", code=1).stderr
