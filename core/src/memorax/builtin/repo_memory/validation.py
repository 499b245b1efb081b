"""Check a bundle against MemoraX Code's format."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import attrs

from memorax import sdk
from memorax.builtin.repo_memory import pages
from memorax.builtin.repo_memory.pages import Page

_RESOURCES = (pages.COMMITS, pages.PULL_REQUESTS, pages.ISSUES)
_NOT_COLLECTED = {
    "history_disabled",
    "provider_skipped_local_only",
    "provider_unavailable",
    "provider_unavailable_local_only",
    "github_resource_facets_unavailable",
    "gitlab_resource_facets_unavailable",
}
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?^[ \t]*\1", re.DOTALL | re.MULTILINE)
_CODE_OR_LINK = re.compile(r"(`+)[^\n]*?\1|\[[^\[\]\n]*\]\([^)\n]*\)")
_BRACKETED = re.compile(r"\[(?!#)[^\[\]\n]*\]")


@attrs.define
class Report:
    errors: list[str] = attrs.field(factory=list)
    warnings: list[str] = attrs.field(factory=list)
    checked: list[str] = attrs.field(factory=list)

    @property
    def ok(self) -> bool:
        return not self.errors

    def as_json(self) -> dict[str, object]:
        return {"ok": self.ok, **attrs.asdict(self)}


def validate(bundle: Path) -> Report:
    if bundle.is_symlink():
        return Report([f"{bundle} is a symbolic link"])
    if not bundle.is_dir():
        return Report([f"{bundle} is missing; `memorax repo-memory build` writes it"])
    names = {pages.PROFILE, *_RESOURCES, pages.RAW_COMMITS, *pages.page_names(bundle)}
    names |= {f"raw/{path.name}" for path in bundle.glob("raw/*.json")}
    report = Report(checked=sorted(names))
    for name in report.checked:
        try:
            problems = list(_problems(bundle, name))
        except sdk.Unreadable as error:
            problems = [str(error)]
        report.errors += (f"{name}: {problem}" for problem in problems)
    profile = pages.read_page(bundle / pages.PROFILE)
    if profile.fields and not profile.field("local_head"):
        report.warnings.append(f"{pages.PROFILE}: has no local_head, from which updates start")
    return report


def _problems(bundle: Path, name: str) -> Iterator[str]:
    text = pages.read_text(bundle / name)
    if name.endswith(".json"):
        sdk.parse_json(text, object)
        return
    page = Page.parse(text)
    if not page.field("schema"):
        yield "has no schema in its front matter"
    unfenced = _FENCED.sub("", page.body)
    for found in _BRACKETED.findall(_CODE_OR_LINK.sub("", unfenced)):
        if re.search("[A-Za-z]", found):
            yield f"has the placeholder {found[:80]}; fill it in, or put it in backticks"
    if name in _RESOURCES:
        yield from _resource_problems(bundle, page, len(re.findall(r"(?m)^## ", unfenced)))


def _resource_problems(bundle: Path, page: Page, sections: int) -> Iterator[str]:
    for key in ("source", "trust_state", "raw_source", "resource_count"):
        if key not in page.fields:
            yield f"has no {key} in its front matter"
    if page.fields.get("resource_count", str(sections)) != str(sections):
        yield f"has resource_count {page.field('resource_count')}, but {sections} sections"
    source, raw = page.field("source"), PurePosixPath(page.field("raw_source")).name
    if source in _NOT_COLLECTED:
        if sections or raw:
            yield f"has the source {source}, which allows no sections and no raw_source"
    elif not raw:
        yield "has an empty raw_source"
    elif raw.endswith("-facets.json") and not (bundle / "raw" / raw).is_file():
        yield f"names raw/{raw}, which is missing"
