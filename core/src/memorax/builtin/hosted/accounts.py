"""The user's connection to the service, and the private file that holds it."""

import ipaddress
import json
import re
from pathlib import Path
from urllib.parse import urlsplit

import attrs

from memorax import sdk
from memorax.builtin.hosted.uploads import Uploads

ENDPOINT = "https://platform.memoraxai.com"
LANGUAGES = ("en", "zh")


def is_loopback(endpoint: str) -> bool:
    try:
        name = urlsplit(endpoint).hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def checked_endpoint(endpoint: str) -> str:
    endpoint = endpoint.strip().rstrip("/")
    # The value is not quoted back, since it may hold a password.
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w./~%-]*)?", endpoint):
        raise sdk.Refusal(
            "the endpoint is not a URL without credentials or a query.",
            f"give one such as {ENDPOINT}.",
        )
    if endpoint.startswith("http:") and not is_loopback(endpoint):
        raise sdk.Refusal(f"{endpoint} would get your key unencrypted.", "use https.")
    return endpoint


def checked_user(user: str) -> str:
    if not (user := user.strip()) or not user.isprintable():
        raise sdk.Refusal("the user id is missing, or not one line.", "give it with --user.")
    return user


def checked_key(key: str) -> str:
    if not re.fullmatch(r"[!-~]{1,4096}", key := key.strip()):
        raise sdk.Refusal(
            "the key is missing, or not one word of ASCII.",
            "type it at the prompt, pipe it in, or set MEMORAX_API_KEY.",
        )
    return key


@attrs.frozen(kw_only=True)
class Account:
    endpoint: str = attrs.field(converter=checked_endpoint)
    user: str = attrs.field(converter=checked_user)
    key: str = attrs.field(converter=checked_key, repr=False)
    language: str
    sends: bool
    uploads: Uploads = attrs.field(factory=Uploads)

    @property
    def uploads_in_force(self) -> Uploads:
        return self.uploads if self.sends else attrs.evolve(self.uploads, turns=False, facts=False)

    @property
    def masked_key(self) -> str:
        return "…" + (self.key[-4:] if len(self.key) >= 20 else "")

    @property
    def destination(self) -> str:
        """Stands for where memories go. A new key does not change it."""
        return sdk.digest(f"{self.endpoint}\0{self.user}\0{self.sends}")


def path_in(folder: Path) -> Path:
    return folder / "account.json"


def load(folder: Path) -> Account | None:
    try:
        return sdk.parse_json(path_in(folder).read_bytes(), Account)
    except FileNotFoundError:
        return None
    except sdk.Unreadable:
        raise sdk.Refusal(
            f"{path_in(folder)} is damaged.", "run `memorax account connect` again."
        ) from None


def save(folder: Path, account: Account) -> None:
    sdk.write_file(path_in(folder), json.dumps(attrs.asdict(account)).encode())
