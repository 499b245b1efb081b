"""Format answers as text.

This runs in the command's process, so it imports nothing heavy.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypeVar

import click

from memorax import sdk
from memorax_code import memories

Answer = Mapping[str, Any]
_T = TypeVar("_T")
_NOTHING = "Nothing found."


def symbol_line(row: Answer) -> str:
    parts = [f"{row['path']}:{row['line']}", row["kind"], row["qualified_name"]]
    if lines := row.get("call_lines"):
        parts.append(f"(called at {', '.join(map(str, lines))})")
    if row.get("is_guess"):
        parts.append("(guess)")
    return "  ".join(parts).replace("\n", " ")


def note_lines(notes: Iterable[str]) -> list[str]:
    return [f"Note: {note}." for note in notes]


def print_symbols(rows: Iterable[Answer], notes: Iterable[str] = ()) -> None:
    lines = [*map(symbol_line, rows)] or [_NOTHING]
    click.echo(sdk.plain("\n".join([*lines, *note_lines(notes)])))


def outline_lines(rows: Iterable[Answer]) -> list[str]:
    """Give a file's symbols, indented by nesting."""
    lines: list[str] = []
    enclosing: list[int] = []
    for row in rows:
        enclosing = [end for end in enclosing if end >= row["end_line"]]
        span = f"{row['line']}-{row['end_line']}"
        lines.append(f"{'  ' * len(enclosing)}{span} {row['signature'] or row['name']}")
        enclosing.append(row["end_line"])
    return lines


def _list(title: str, rows: Sequence[_T], line: Callable[[_T], str], most: int) -> list[str]:
    more = [f"and {len(rows) - most} more"] * (len(rows) > most)
    return [title, *(f"  {each}" for each in [*map(line, rows[:most]), *more])] if rows else []


def _ranking(answer: Answer, line: Callable[[Answer], str]) -> str:
    rows = answer["results"]
    more = answer.get("total", 0) - len(rows)
    return "\n".join([*map(line, rows), *[f"and {more} more"] * (more > 0)]) or _NOTHING


def _was(row: Answer) -> str:
    return f" from {row['was']['path']}:{row['was']['qualified_name']}" if row["was"] else ""


def _change(row: Answer) -> str:
    return f"{symbol_line(row)}  {row['change']}{_was(row)}"


def _callers(row: Answer) -> str:
    return f"  ({sdk.counted(row['callers'], 'caller')})"


def _dependent(row: Answer) -> str:
    return f"{symbol_line(row)}  {row['relation']} {row['through']}"


def event(row: Answer) -> str:
    what = f"{row['change']}{_was(row)}"
    if not row["commit"]:
        return f"uncommitted  {what}"
    return f"{row['commit'][:10]} {row['date'][:10]}  {what}  {row['author']}: {row['subject']}"


def impact(answer: Answer, most: int) -> str:
    if answer.get("files") == []:
        return "Nothing has changed."
    lines = _list(f"Risk: {answer['risk']}", answer["reasons"], str, most)
    lines += _list("Changed:", answer.get("changed", []), _change, most)
    for distance in sorted({row["distance"] for row in answer["results"]}):
        rows = [row for row in answer["results"] if row["distance"] == distance]
        lines += _list(f"Affected at distance {distance}:", rows, _dependent, most // distance or 1)
    lines += _list("Tests:", answer["tests"], symbol_line, most)
    shown = {row["path"] for row in answer["tests"][:most]}
    others = [path for path in answer["test_files"] if path not in shown]
    lines += _list("Other test files:" if shown else "Test files:", others, str, most)
    quoted = [memories.quotation(each) for each in answer["memories"]]
    return "\n".join([*lines, *[memories.HEADING] * bool(quoted), *quoted])


def history(answer: Answer) -> str:
    lines = [symbol_line(answer["symbol"]), *map(event, answer["results"])]
    if "source" in answer:
        lines += ["", f"As of {answer['as_of'][:10]}:", answer["source"].expandtabs(4)]
    return "\n".join(lines)


def changes(answer: Answer) -> str:
    return _ranking(answer, lambda row: _change(row) + _callers(row))


def dead(answer: Answer) -> str:
    return _ranking(
        answer, lambda row: symbol_line(row) + f"  (less sure: {row['doubt']})" * bool(row["doubt"])
    )


def most_complex(answer: Answer) -> str:
    return _ranking(answer, lambda row: f"{row['complexity']:>3}  {symbol_line(row)}")


def communities(answer: Answer) -> str:
    return _ranking(
        answer, lambda row: f"{row['name']}  ({row['size']} symbols in {len(row['files'])} file(s))"
    )


def routes(answer: Answer, most: int) -> str:
    def place(row: Answer) -> str:
        is_here = row["repository"] == answer["repository"]
        elsewhere = "" if is_here else f"[{PurePath(row['repository']).name}] "
        return f"{elsewhere}{row['path']}:{row['line']}"

    def caller(row: Answer) -> str:
        return f"<- {place(row)}  {row['caller']}".rstrip() + "  (guess)" * bool(row["is_guess"])

    def request(row: Answer) -> str:
        return f"{row['method']} {row['url']}  {place(row)}"

    lines = []
    for row in answer["results"][:most]:
        title = f"{request(row)}  {row['handler']}".rstrip()
        lines += _list(title, row["callers"], caller, max(most // 10, 3)) or [title]
    if (more := len(answer["results"]) - most) > 0:
        lines.append(f"and {more} more; give part of a URL to see fewer")
    lines += _list("Requests without a known endpoint:", answer["unmatched"], request, most // 4)
    return "\n".join(lines) or _NOTHING
