"""Send one HTTP request to the service, and classify its reply."""

import contextlib
import json
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, TypeVar

import attrs

from memorax import sdk
from memorax.builtin.hosted.accounts import Account, is_loopback

if TYPE_CHECKING:
    import httpx

_T = TypeVar("_T")
_MAX_REPLY_BYTES = 8 << 20
_MAX_RETRY_AFTER = 3600
_FAILED = ("failed", "error", "cancelled", "canceled")
_FEATURES = {"memory_search": "search", "memory_write": "write"}
# These concern the key or the endpoint, so every other batch would meet them too.
_OF_THE_ACCOUNT = (401, 402, 403, 404, 405, 407)


@attrs.frozen
class Quota:
    feature: str
    remaining: int
    limit: int


@attrs.frozen(kw_only=True)
class Accepted:
    items: list[object]
    quotas: list[Quota]


@attrs.frozen(kw_only=True)
class Failed:
    cause: str
    detail: str = ""
    """The service's own words. They may quote a memory, so they are shown and never stored."""
    status: int = 0
    is_passing: bool = False
    is_refusal: bool = False
    """The service will not take this content."""
    retry_after: float = 0
    quotas: list[Quota] = attrs.field(factory=list)

    def __str__(self) -> str:
        return f"{self.cause} ({self.detail})" if self.detail else self.cause


@attrs.frozen
class _Balance:
    product_code: str
    feature_code: str
    spec_key: str
    quota_unit: str
    remaining: float
    quota_limit: float


@attrs.frozen
class _Data:
    data: object = None
    status: object = None
    message: object = None
    balances: object = None


@attrs.frozen
class _Error:
    message: object = None
    detail: object = None
    error: object = None


@attrs.frozen
class _Envelope:
    success: object = None
    data: object = None
    error: object = None


def read_as(value: object, kind: type[_T]) -> _T | None:
    """The server is not public, so a part of another shape counts as absent."""
    try:
        return sdk.structure(value, kind) if isinstance(value, dict) else None
    except sdk.Unreadable:
        return None


def post(
    account: Account, verb: str, body: Mapping[str, object], seconds: float
) -> Accepted | Failed:
    import httpx  # not at the top, since `memorax --help` loads this module

    deadline, content = time.monotonic() + seconds, bytearray()
    try:
        with httpx.stream(
            "POST",
            f"{account.endpoint}/v1/memories/{verb}",
            json=body,
            headers={"Authorization": f"Token {account.key}"},
            timeout=seconds,
            follow_redirects=False,
            # A proxy would see the key of a plain request.
            trust_env=not is_loopback(account.endpoint),
            verify=account.endpoint.startswith("https:"),  # loading certificates is slow
        ) as response:
            if not response.is_success:
                return _http_failure(response)
            for piece in response.iter_bytes():
                content += piece
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply trickles")
                if len(content) > _MAX_REPLY_BYTES:
                    return Failed(cause="the reply is over 8 MiB")
    except httpx.TimeoutException:
        return Failed(cause=f"no answer in {seconds:g} s", is_passing=True)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = f"the service cannot be reached: {type(error).__name__}"
        return Failed(cause=cause, detail=_shown(str(error), account), is_passing=True)
    return _outcome(bytes(content), account)


def _http_failure(response: "httpx.Response") -> Failed:
    status = response.status_code
    is_passing = status in (408, 429) or response.is_server_error
    return Failed(
        cause=f"HTTP {status}" + ", the key is not accepted" * (status in (401, 403)),
        status=status,
        is_passing=is_passing,
        is_refusal=response.is_client_error and not is_passing and status not in _OF_THE_ACCOUNT,
        retry_after=_seconds_until(response.headers.get("Retry-After", "")),
    )


def _seconds_until(retry_after: str) -> float:
    seconds = float(retry_after) if retry_after.isdecimal() else 0
    with contextlib.suppress(ValueError, TypeError):
        seconds = (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return min(max(seconds, 0), _MAX_RETRY_AFTER)


def _outcome(content: bytes, account: Account) -> Accepted | Failed:
    try:
        reply = json.loads(content)
    except (ValueError, RecursionError):
        return Failed(cause="the reply is not JSON")
    envelope = read_as(reply, _Envelope) or _Envelope()
    data = read_as(envelope.data, _Data) or _Data()
    quotas = _quotas(data.balances)
    if envelope.success is False or str(data.status).lower() in _FAILED:
        error = read_as(envelope.error, _Error) or _Error(envelope.error)
        words = (error.message, error.detail, error.error, data.message)
        is_spent = any(q.remaining <= 0 for q in quotas if q.feature == "write")
        return Failed(
            cause="the service reported a failure",
            detail=_shown(next((text for text in words if isinstance(text, str)), ""), account),
            is_refusal=not is_spent,
            quotas=quotas,
        )
    items = next((v for v in (data.data, envelope.data, reply) if isinstance(v, list)), [])
    return Accepted(items=items, quotas=quotas)


def _quotas(balances: object) -> list[Quota]:
    entries = balances if isinstance(balances, list) else []
    return [
        Quota(_FEATURES[each.feature_code], int(each.remaining), int(each.quota_limit))
        for each in filter(None, (read_as(entry, _Balance) for entry in entries))
        if (each.product_code, each.spec_key, each.quota_unit) == ("memory_api", "calls", "times")
        and each.feature_code in _FEATURES
        and 0 < each.quota_limit < 2**63
        and abs(each.remaining) < 2**63
    ]


def _shown(text: str, account: Account) -> str:
    text = text.replace(account.key, account.masked_key)[:200]
    return "".join(character if character.isprintable() else " " for character in text)
