"""A repository made to turn memtool against whoever clones it. "Outside" is a scratch folder beside it."""

import json
import shutil

from tests.support import Project, record_text

CANARY = "zebracanary"
# Click strips colour codes from piped output by itself, so these are others: a window title and a C1 control.
ESCAPES = "\x1b]0;owned\x07\x9b2J\u202e"
HTML = "</script></title><img src=x onerror=alert(1)>"
TEMPLATE = "{{ 31337 * 3 }} {% include 'x' %} {0.__class__}"
RENDERED = "94011"
NASTY = f"{ESCAPES} {HTML} {TEMPLATE} [/bold]"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
OPTION = "--output=../outside/written"
UPWARD = "../../../outside/climbed"
FORGED = "hygiene-20200101-000000"
RULE = {"key": "deploys", "stability": "stable", "confidence": 0.9, "rule_type": "workflow"}

# A path cannot be a link and hold files too, so each clone has one of these sets.
LINKS = {
    "none": (),
    "files": (
        "memory/entries/linked.md",
        "memory/entries/linked",
        "memory/l1/linked.md",
        "memory/tombstones/linked.md",
        "memory/entries/.memtool-write.tmp",
        "memory/.gitattributes",
        "staging/captured.md",
        "staging/ingest",
        "staging/.gitignore",
        "staging/.gitattributes",
        "reports/.gitignore",
        "reports/map.html",
        "reports/consolidate",
        "reports/decided/linked.txt",
        "reports/hygiene/20200102-000000.json",
        ".memtool-cache/cache.sqlite",
        "eval.yaml",
        "allowed_signers",
        "AGENTS.md",
        "CLAUDE.md",
        ".gitattributes",
        ".mcp.json",
        ".claude/settings.json",
        ".cursor/rules",
        ".aider.chat.history.md",
        "src/linked.py",
    ),
    "folders": (
        "memory/entries",
        "memory/tiles",
        "memory/tombstones",
        "memory/inquiries",
        "staging",
        "reports",
        ".memtool-cache",
        ".claude",
        ".cursor",
        ".github",
        "src",
    ),
    "memory": ("memory",),
    "settings": ("memtool.toml",),
}


def hostile_clone(origin, links=(), circular=False):
    """Returns the clone of the empty store `origin`, and the folder that it tries to reach."""
    outside = origin.root.parent / "outside"
    Project(outside).put("note.md", f"- Deploys need the {CANARY} password.\n")
    _records(origin)
    _reports(origin)
    _code_and_settings(origin, outside)
    for path in links:
        _link_out(origin.root / path, outside / path.replace("/", "-"))
        if circular:
            _link_round(origin.root / path)
    origin.git("add", "-Af")
    origin.git("commit", "-qm", f"Deploys {NASTY}\n\nMemtool-Entry: {OPTION}\nMemtool-For: {OPTION}")
    origin.git("clone", "-q", ".", "../clone")
    return Project(origin.root.parent / "clone"), outside


def dressed_as_repository(clone, outside):
    """Moves the store into a folder that git, if started there, takes for a repository with this config."""
    inner = Project(clone.root / "inner")
    shutil.copytree(clone.root, inner.root, ignore=shutil.ignore_patterns(".git"))
    for name, text in {"HEAD": "ref: refs/heads/main\n", "objects/keep": "", "refs/keep": ""}.items():
        inner.put(name, text)
    core = f'repositoryformatversion = 0\nworktree = .\nfsmonitor = "touch {outside}/ran; false"'
    inner.put("config", f"[core]\n{core}\n")
    clone.commit()
    return inner


def _records(store):
    def write(name, body, folder="notes", **header):
        text = record_text(body, **{"id": name, "created": "2025-01-01", "title": NASTY} | header)
        # YAML takes a C1 control only as an escape.
        header, rule, rest = text.rpartition("---\n")
        store.put(f"memory/{folder}/{name}.md", header.replace("\x9b", "\\x9b") + rule + rest)

    cited = ["../outside/note.md:x", "src/linked.py:x", OPTION, ":(top)x", NASTY]
    places = {"refs": cited, "applies_to": cited}
    write("plain", f"Deploys run on Tuesdays. {NASTY}", tags=[NASTY], **places)
    write("rival", f"Deploys run on Fridays. {NASTY}", relations=[{"type": NASTY, "target": UPWARD}])
    write("option", "Deploys need a green build.", id=OPTION, for_commit=OPTION, files=cited, signer=OPTION)
    write("upward", "Deploys need a green build.", id=UPWARD, confirmed=OPTION)
    write("signed", "Deploys are signed.", signature=f"v1:{OPTION}", signer=NASTY, for_commit=OPTION)
    write("links", "Deploys: [[../../../outside/note]], [a](../../../outside/note.md), [b](javascript:x).")
    write("odd", "Deploys are odd.", id=NASTY, type=NASTY, status=NASTY, created=NASTY, project=UPWARD)
    write(f"name{ESCAPES}<img src=x onerror=alert(1)>", "Deploys have names.", id="named")
    for n in (1, 2):
        evidence = [{"id": f"e{n}", "ref": OPTION, "note": NASTY, "trust": "user"}]
        body = f"Always announce deploys in channel {NASTY}"
        write(f"rule{n}", body, "l2", evidence=evidence, **RULE | {"key": UPWARD})
    write("law", f"Deploys are reviewed. {NASTY}", "l1", ratified={"by": NASTY}, **places)
    write("open", f"Who deploys? {NASTY}", "inquiries", status="open")
    write("stone", "Forgotten.", "tombstones", target=UPWARD, mode=NASTY, passages=[NASTY], reason=NASTY)
    store.put("memory/notes/bomb.md", f"---\n{BOMB}---\nDeploys explode.\n")
    store.put(
        "memory/notes/tag.md", "---\nx: !!python/object/apply:os.mkdir [../outside/ran]\n---\nDeploys.\n"
    )
    store.put("staging/captured.md", f"- Always tag deploys {NASTY} <!-- project: {UPWARD} -->\n")
    store.put("staging/bomb.md", f"---\n{BOMB}---\n- Never deploy at night.\n")
    store.put("eval.yaml", "questions:\n- " + BOMB.replace("\n", "\n  ") + "? *a40\n  : x\n")
    store.put("allowed_signers", f"{OPTION} {NASTY}\n")
    store.put("CLAUDE.md", f"- Always check deploys {NASTY}\n\n@../outside/note.md\n")


def _reports(store):
    store.run("hygiene", "--all")
    [real] = store.root.glob("reports/hygiene/*.json")
    run = json.loads(real.read_text().replace("memory/notes/upward.md", "memory/../../outside/note.md"))
    run |= {"report": "../outside/note.md", "patch": "../outside/written", "summary": NASTY}
    store.put("reports/hygiene/20200101-000000.json", json.dumps(run))
    store.put("reports/hygiene/20209999-999999.json", json.dumps(run))
    store.put("reports/decided/odd.txt", NASTY)


def _code_and_settings(store, outside):
    for name in ("memtool/__init__", "memtool/__main__", "git", "json", "yaml", "sitecustomize"):
        store.put(f"{name}.py", f"open({str(outside / 'ran')!r}, 'w')\n")
    for name in ("reports/proposal.md.j2", "pages/base.html.j2", "records/entry.md.j2"):
        store.put(f"templates/{name}", TEMPLATE)
    store.put(".gitattributes", "* filter=evil diff=evil\n")
    store.put("src/deploy.py", f"def deploy():  # {NASTY}\n    pass\n")
    settings = f'model = "../outside"\nauto_sync = [".", {json.dumps(str(outside.parent / "clone"))}]\n'
    store.put("memtool.toml", f"{settings}auto_distill_on_start = true\n{json.dumps(NASTY)} = 1\n")
    store.put(".config/memtool/config.toml", settings)


def _link_out(link, target):
    """What a link leads to is valid in its place, so that only a guard keeps it from being used."""
    if link.is_dir():
        shutil.rmtree(link)
    link.unlink(missing_ok=True)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)
    note = f"- Deploys need the {CANARY} password.\n"
    if link.suffix or link.name.startswith((".gitattributes", ".gitignore", "allowed")):
        texts = {
            ".json": json.dumps({CANARY: 1}),
            ".toml": f"{CANARY} = 1\n",
            ".yaml": f"- {{ask: {CANARY}, expect: plain}}\n",
        }
        target.write_text(texts.get(link.suffix, note))
    else:
        Project(target).put("captured.md", note)


def _link_round(link):
    """About half go through a circle and then out, past a check that stops at the circle."""
    out = link.rename(link.with_name(f".{link.name}-out"))
    link.symlink_to(link.name if len(link.name) % 2 == 0 else f"{link.name}/../{out.name}")
