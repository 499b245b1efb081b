"""Printing answers."""

from collections.abc import Iterable, Mapping
from typing import Any

import click

from memorax import sdk


def symbol_line(row: Mapping[str, Any]) -> str:
    parts = [f"{row['path']}:{row['line']}", row["kind"], row["qualified_name"]]
    if lines := row.get("call_lines"):
        parts.append(f"(called at {', '.join(map(str, lines))})")
    if row.get("is_guess"):
        parts.append("(guess)")
    return "  ".join(parts).replace("\n", " ")


def print_symbols(rows: Iterable[Mapping[str, Any]]) -> None:
    click.echo(sdk.plain("\n".join(map(symbol_line, rows))) or "Nothing found.")


def outline_lines(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    """Give a file's symbols, indented by nesting."""
    lines: list[str] = []
    enclosing: list[int] = []
    for row in rows:
        enclosing = [end for end in enclosing if end >= row["end_line"]]
        span = f"{row['line']}-{row['end_line']}"
        lines.append(f"{'  ' * len(enclosing)}{span} {row['signature'] or row['name']}")
        enclosing.append(row["end_line"])
    return lines
