"""The text of an argument, which with `-` comes from standard input."""

import io
import sys

from memorax.settings.errors import Refusal

MAX_TEXT_CHARACTERS = 1_000_000


def text_argument(argument: str) -> str:
    """Give a command's argument or, for "-", the UTF-8 text on standard input."""
    if argument != "-":
        return argument
    not_text = Refusal("the input is not UTF-8 text. Nothing was stored.", "save it as UTF-8.")
    try:
        text = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig").read(MAX_TEXT_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise not_text from error
    if "\0" in text:
        raise not_text
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Refusal(f"the text is over {MAX_TEXT_CHARACTERS:,} characters.", "split it.")
    return text
