"""The MCP tool `code`."""

from collections.abc import Mapping

from memorax import sdk
from memorax_code.commands.analysis import ANSWERS
from memorax_code.commands.output import note_lines, outline_lines, symbol_line
from memorax_code.service import registry
from memorax_code.service.client import ask

_ARGUMENTS = {
    "find": "name",
    "search": "query",
    "outline": "file",
    "callers": "symbol",
    "callees": "symbol",
}
_BEST, _MAX_LINES, _MAX_OUTLINE_LINES, _MAX_CHARACTERS = 8, 40, 150, 12_000


def _run(host: sdk.Host, given: Mapping[str, object]) -> str:
    question, target = str(given["ask"]), str(given.get("target", "")).strip()
    if not registry.is_indexed(host, host.project.root):
        # Any folder may be a session's, and most plain ones hold no project.
        if not host.project.is_repository:
            raise sdk.Refusal("this folder has no code index.", "`memorax code index` builds one.")
        registry.register(host, host.project.root)
        ask(host, "index")
    answer = (
        ANSWERS[question](host, target) if question in ANSWERS else _look_up(host, question, target)
    )
    text = sdk.plain(host.clean(answer))
    return text if len(text) <= _MAX_CHARACTERS else f"{text[:_MAX_CHARACTERS]}…"


def _look_up(host: sdk.Host, question: str, target: str) -> str:
    if not target:
        raise sdk.Refusal(f"{question} needs a target.", f"Give a {_ARGUMENTS[question]}.")
    limit = {"limit": _BEST} if question in ("find", "search") else {}
    answer = ask(host, question, **{_ARGUMENTS[question]: target}, **limit)
    rows = answer["results"]
    lines, most = [symbol_line(row) for row in rows], _MAX_LINES
    if question == "outline":
        lines, most = outline_lines(rows), _MAX_OUTLINE_LINES
    if len(lines) > most:
        lines[most:] = [f"and {len(lines) - most} more"]
    return "\n".join([*(lines or ["Nothing found."]), *note_lines(answer.get("notes", ()))])


TOOL = sdk.Tool(
    name="code",
    description="Ask the live index of this project's code; cheaper than grep and reading files. "
    "find: where a name is defined. search: code and docs by subject. outline: a file's symbols. "
    "callers, callees, history, and context (definition, callers, changes, memories) take a "
    "symbol: NAME, Class.method or PATH:NAME. impact: what a symbol affects or, with no target, "
    "the uncommitted changes. changes: since a revision. entries: commands, mains and routes, or "
    "those reaching a symbol. flow: the calls that one runs. The rest need no target.",
    required={"ask": {"type": "string", "enum": [*_ARGUMENTS, *ANSWERS]}},
    optional={"target": {"type": "string"}},
    run=_run,
    read_only=True,
)
