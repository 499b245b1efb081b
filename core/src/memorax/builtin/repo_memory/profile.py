"""`PROFILE.md`, the landing page, written from evidence alone."""

import re
from collections import Counter
from itertools import combinations
from urllib.parse import quote

from memorax import sdk
from memorax.builtin.repo_memory import pages, tasks
from memorax.builtin.repo_memory.bundle import Bundle
from memorax.builtin.repo_memory.evidence import Clean, Evidence
from memorax.builtin.repo_memory.markdown import (
    blocks,
    code,
    codes,
    printable,
    prose,
    section,
    table,
)
from memorax.builtin.repo_memory.pages import Page
from memorax.builtin.repo_memory.tree import Area, Tree

_COMMITS_STUDIED = 2000
# A larger commit is a rename or a reformatting, and says nothing of what belongs together.
_SWEEPING_FILES = 30
_ROUTINE = re.compile(r"(?i)(\.lock|-lock\.\w+|go\.sum)$|(^|/)(changelog|changes)(\.\w+)?$")
_GUIDE = re.compile(r"(?i)(docs?/)?(?!licen[sc]e|code_of_conduct)[^/]+\.(md|rst)")
_FIRST_GUIDES = re.compile(r"(?i)readme|agents|contributing|architecture|design|develop")


def profile_page(
    evidence: Evidence, bundle: Bundle, clean: Clean, landmarks: list[sdk.Landmark]
) -> Page:
    repository, remote = evidence.repository, evidence.remote
    tree = Tree(repository, clean)
    areas = tree.areas()
    has_history = evidence.settings.history_mode != "none"
    changes = [
        [path for path in files if path in tree.files and not _ROUTINE.search(path)]
        for files in (repository.changes(_COMMITS_STUDIED) if has_history else [])
        if 0 < len(files) <= _SWEEPING_FILES
    ]
    name = evidence.name.rpartition("/")[2]
    first_use = printable(tasks.first_use(tree))
    commands = ((codes(each), code(path)) for path, each in tasks.declared(tree).items())
    sections = [
        f"# {prose(name)} Repository Wiki",
        prose(tree.purpose(), 600),
        _summary(evidence, tree),
        section("What This Repo Contains", _layout(tree, areas)),
        section("Entry Points", _landmarks(tree, landmarks, "entry")),
        section(
            "Central Types",
            _landmarks(tree, landmarks, "type"),
            "The rest of the code depends most on these.",
        ),
        section("First-Use Path", first_use and f"```sh\n{first_use}\n```", "From the README:"),
        section(
            "Build And Test",
            table(["Commands", "Found in"], commands),
            "These were read from the files, not run.",
        ),
        section("What To Read", _guides(tree)),
        section(
            "Busiest Areas",
            _busiest(areas, changes),
            f"From {sdk.counted(len(changes), 'recent commit')}, "
            "leaving out merges and sweeping ones.",
        ),
        section(
            "Files That Change Together",
            _coupled(changes),
            "If you change one, look at the other.",
        ),
        section("Recent History", _history(evidence)),
        section("Supporting Pages", _supporting(bundle)),
        section(
            "Agent Consumption Rules",
            "This page is a map drawn without a model. Check the code before you rely on it.",
        ),
    ]
    fields = {
        "schema": "repo_memory_profile.v0.2",
        "layout": "wiki_landing_page.v0.1",
        "repo_name": name,
        "repo_owner": remote.full_name.rpartition("/")[0],
        "repo_full_name": remote.full_name,
        "repo_url": remote.url,
        "code_host_provider": remote.provider,
        "source_repo_path": str(repository.root),
        "generated_at": evidence.gathered_at,
        "build_mode": "lightweight",
        "local_head": repository.head,
        "local_branch": clean(repository.branch),
        "working_tree_state": repository.working_tree_state(),
        "trust_state": "draft",
        "code_host_resource_state": "unavailable" if evidence.items_missing else "available",
    }
    # Paths are redacted here. The mark that this leaves must not read as a placeholder.
    return Page(fields, blocks(*(_redacted(each, clean) for each in sections)))


def _redacted(text: str, clean: Clean) -> str:
    return re.sub(r"\[(REDACTED[^\]]*)\]", r"(\1)", clean(text))


def _summary(evidence: Evidence, tree: Tree) -> str:
    repository, sizes = evidence.repository, tree.languages()
    shares = [(name, size / sizes.total()) for name, size in sizes.most_common(5)]
    languages = ", ".join(f"{name} {share:.0%}" for name, share in shares if share >= 0.01)
    commits = sdk.counted(repository.count(), "commit")
    cut = " in this shallow clone" if repository.is_shallow else ""
    branch = f" on {code(repository.branch)}" if repository.branch else ""
    size = f"{sdk.counted(len(tree.files), 'file')} and {commits}{cut}"
    summary = f"{size}, as of {code(repository.head[:7])}{branch}."
    return f"{summary} Languages by size: {languages}." if languages else summary


def _layout(tree: Tree, areas: list[Area]) -> str:
    def contents(area: Area) -> str:
        inside = [path.removeprefix(area.path) for path in tree.largest(area.files)]
        folders = Counter(path.split("/")[0] + "/" for path in inside if "/" in path)
        names = [name for name, _ in folders.most_common(6)]
        names += [path for path in inside if "/" not in path]
        return codes(names[:6]) + (" and more" if len(names) > 6 else "")

    def row(area: Area) -> tuple[object, ...]:
        about = prose(tree.purpose(area.path), 140) or contents(area)
        return code(area.path), len(area.files), about

    rows = [row(area) for area in areas]
    if top := [path for path in tree.files if "/" not in path]:
        rows.append(("(top level)", len(top), codes(tree.largest(top)[:8])))
    return table(["Area", "Files", "What it holds"], rows)


def _landmarks(tree: Tree, landmarks: list[sdk.Landmark], role: str) -> str:
    rows = (
        (code(each.name), code(each.path), prose(each.note))
        for each in landmarks
        if each.role == role and each.path in tree.files
    )
    return table(["Name", "Found in", "What it is"], rows)


def _guides(tree: Tree) -> str:
    paths = sorted(filter(_GUIDE.fullmatch, tree.files), key=lambda p: not _FIRST_GUIDES.search(p))
    lines = []
    for path in paths[:12]:
        title = re.search(r"(?m)^# (.+)|^(\w.*)\n===", tree.text(path)[:2000])
        lines.append(f"- {code(path)}" + (f": {prose(title[1] or title[2], 80)}" if title else ""))
    return "\n".join(lines)


def _busiest(areas: list[Area], changes: list[list[str]]) -> str:
    # A part sorts after the folder that holds it, and so claims its own files.
    area_of = {path: area.path for area in areas for path in area.files}
    files = Counter(path for change in changes for path in change).most_common()
    touched = Counter(
        area for change in changes for area in sorted({area_of.get(path, "") for path in change})
    )
    rows = []
    for area, commits in touched.most_common(8):
        busiest = [(path, n) for path, n in files if area_of.get(path, "") == area][:3]
        named = ", ".join(f"{code(path.removeprefix(area))} ({n})" for path, n in busiest)
        rows.append((code(area) if area else "(other files)", commits, named))
    return table(["Area", "Commits", "Most changed"], rows) if len(changes) > 2 else ""


def _coupled(changes: list[list[str]]) -> str:
    alone = Counter(path for change in changes for path in change)
    together = Counter(pair for change in changes for pair in combinations(sorted(change), 2))
    rows: list[tuple[str, str, str]] = []
    shown: Counter[str] = Counter()
    for (one, other), both in together.most_common():
        either = alone[one] + alone[other] - both
        # No file fills the table, as each of a group that a release touches would.
        if both >= 3 and both / either >= 0.3 and max(shown[one], shown[other]) < 2:
            rows.append((code(one), code(other), f"{both} of {either} commits"))
            shown.update((one, other))
    return table(["File", "Changes with", "Together in"], rows[:10])


def _history(evidence: Evidence) -> str:
    own = [commit for commit in evidence.commits if len(commit.parents) < 2][:10]
    return "\n".join(f"- {c.authored_at[:10]} {code(c.short_sha)} {prose(c.title)}" for c in own)


def _supporting(bundle: Bundle) -> str:
    lines = []
    for name in pages.page_names(bundle.path):
        page = bundle.page(name)
        if name == pages.PROFILE or name.startswith("_") or not page.body:
            continue
        title = re.search(r"(?m)^# (.+)", page.body)
        note = ": not collected" if page.fields.get("raw_source") == "" else ""
        lines.append(f"- [{prose(title[1] if title else name)}](./{quote(name)}){note}")
    return "\n".join(lines)
