"""Format entry points, flows and central symbols as text."""

from memorax import sdk
from memorax_code.commands.output import Answer, symbol_line


def _entry_line(row: Answer) -> str:
    name = "" if row["name"] == row["path"] else row["name"]
    handler = row["handler"] and f"-> {row['handler']['qualified_name']}"
    shown = "" if "chain" in row else handler
    parts = (f"{row['path']}:{row['line']}", row["kind"], name, shown)
    return "  ".join(filter(None, parts)) + "  (guess)" * bool(row.get("is_guess"))


def _more(answer: Answer) -> list[str]:
    more = answer["total"] - len(answer["results"])
    return [f"and {more} more"] * (more > 0)


def entries(answer: Answer) -> str:
    lines = []
    for row in answer["results"]:
        lines.append(_entry_line(row))
        if "chain" in row:
            lines.append("  " + " -> ".join(each["qualified_name"] for each in row["chain"]))
    if not lines and "symbol" in answer:
        return "No known entry point reaches it. A framework or a call by a variable still may."
    return "\n".join([*lines, *_more(answer)]) or "Nothing found."


def flow(answer: Answer) -> str:
    steps = ["  " * (row["depth"] + 1) + symbol_line(row) for row in answer["results"]]
    if answer["total"] <= bool(answer["entry"]["handler"]):
        steps.append("No call into the project was found. A framework may call back into it.")
    return "\n".join([_entry_line(answer["entry"]), *steps, *_more(answer)])


def central(answer: Answer) -> str:
    lines = (
        f"{symbol_line(row)}  "
        f"({sdk.counted(row['files'], 'other file')}, {sdk.counted(row['callers'], 'caller')})"
        for row in answer["results"]
    )
    return "\n".join(lines) or "Nothing found."
