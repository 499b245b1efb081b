"""attrs values to JSON and back, for the home's records and the backend's routes."""

import contextlib
import enum
import hashlib
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal, TypeVar, get_args, get_origin

import cattrs
from cattrs.gen import make_dict_unstructure_fn
from cattrs.preconf.json import make_converter
from cattrs.strategies import configure_tagged_union

from memorax.settings.errors import MemoraxError

_T = TypeVar("_T")


def exactly(value: object, kind: type) -> object:
    """A structure hook that does not coerce: cattrs turns null into "None", "false" into True."""
    if issubclass(kind, enum.Enum):  # cattrs dispatches a StrEnum as a str
        return kind(value)
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}")
    return value


def moment(value: object, _: object = None) -> datetime:
    """Read ISO 8601 or epoch milliseconds. A time without a zone is taken as UTC."""
    if isinstance(value, int | float):
        try:
            return datetime.fromtimestamp(value / 1000, UTC)
        except (OverflowError, OSError) as error:
            raise ValueError("the time is out of range") from error
    parsed = datetime.fromisoformat(str(value))
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def _strings(value: object, _: object) -> tuple[str, ...]:
    # cattrs would take a lone string for a list of its letters.
    if not isinstance(value, list | tuple) or not all(type(item) is str for item in value):
        raise TypeError("expected a list of strings")
    return tuple(value)


def make_strict(converter: cattrs.Converter) -> cattrs.Converter:
    for kind in (str, int, bool):
        converter.register_structure_hook(kind, exactly)
    converter.register_structure_hook(datetime, moment)
    converter.register_structure_hook_func(lambda kind: kind == tuple[str, ...], _strings)
    converter.register_structure_hook_func(lambda kind: kind is object, lambda value, _: value)
    return converter


converter = make_strict(make_converter())


def omit_defaults(kind: type) -> None:
    """Have a class written without the fields that hold their default."""
    converter.register_unstructure_hook(
        kind, make_dict_unstructure_fn(kind, converter, _cattrs_omit_if_default=True)
    )


def tag_union(union: object) -> None:
    """Have the members of a union of attrs classes written with their class name."""
    configure_tagged_union(union, converter, tag_name="type")


def explain(error: Exception) -> str:
    """Say in one line what is wrong, and where, in a value that could not be structured."""

    def cause(error: BaseException, kind: type | None) -> str:
        if get_origin(kind) is Literal:
            return f"expected one of {', '.join(get_args(kind))}"
        if type(error) in (ValueError, TypeError):
            return str(error)
        return cattrs.v.format_exception(error, kind)

    return "; ".join(cattrs.transform_error(error, format_exception=cause)[:3])


def encode(value: object) -> bytes:
    return json.dumps(converter.unstructure(value)).encode()


@contextlib.contextmanager
def explaining(what: str, hint: str = "") -> Iterator[None]:
    """Turn a failure to parse or structure a value into an error that says what is wrong."""
    try:
        yield
    except (cattrs.BaseValidationError, TypeError, ValueError, RecursionError) as error:
        raise MemoraxError(f"{what} is not valid: {explain(error)}.", hint) from error


def decode(data: bytes | str, kind: type[_T], what: str, hint: str = "") -> _T:
    with explaining(what, hint):
        return converter.structure(json.loads(data), kind)


def derive_id(*parts: str) -> str:
    """Give a short id that depends on nothing but the parts."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:14]
