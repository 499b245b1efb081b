"""Fit a symbol's context into a number of tokens."""

from typing import Any

from memorax_code import memories
from memorax_code.commands.output import Answer, event, symbol_line

# Tokenizers differ; code averages between three and four bytes.
BYTES_PER_TOKEN = 3
_HEADINGS = {
    "source": "",
    "memories": memories.HEADING,
    "callers": "Callers:",
    "changes": "Recent changes:",
}
# In this order the parts get one item each, then their share, then what is left.
_SHARES = {"source": 0.45, "memories": 0.3, "callers": 0.15, "changes": 0.1}
_CUT = "(and {} more)"


def _size(line: str) -> int:
    return len(line.encode(errors="replace")) + 1


def fit(answer: Answer, tokens: int) -> dict[str, Any]:
    """Give the answer cut to what fits, with all of that as `text`."""
    source = answer["source"].expandtabs(4).split("\n")
    parts: dict[str, list[str]] = {
        "source": source,
        "memories": [memories.quotation(each) for each in answer["memories"]],
        "callers": [f"  {symbol_line(row)}" for row in answer["callers"]],
        "changes": [f"  {event(row)}" for row in answer["changes"]],
    }
    counts = dict.fromkeys(parts, 0)

    def lines(name: str, count: int) -> list[str]:
        left_out = len(parts[name]) - count
        shown = [*parts[name][:count], *[_CUT.format(left_out)] * bool(left_out)]
        return [*filter(None, [_HEADINGS[name]]), *shown] if count else []

    def size(name: str, count: int) -> int:
        return sum(map(_size, lines(name, count)))

    room = tokens * BYTES_PER_TOKEN
    title = (
        symbol_line(answer["symbol"]).encode(errors="replace")[: room - 1].decode(errors="ignore")
    )
    room -= _size(title)
    for shares in (dict.fromkeys(parts, 0.0), _SHARES, dict.fromkeys(parts, 1.0)):
        for name, share in shares.items():
            free = room - sum(size(other, counts[other]) for other in parts if other != name)
            while counts[name] < len(parts[name]):
                if size(name, counts[name] + 1) > (
                    min(free, room * share) if counts[name] else free
                ):
                    break
                counts[name] += 1
    return {
        "symbol": answer["symbol"],
        **{name: answer[name][: counts[name]] for name in parts},
        "source": "\n".join(source[: counts["source"]]),
        "left_out": {name: len(parts[name]) - counts[name] for name in parts},
        "text": "\n".join([title, *(line for name in parts for line in lines(name, counts[name]))]),
    }
