"""The store that this home has joined, the member's name, and the keys."""

import configparser
import json
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import attrs

from memorax import sdk

MAX_NAME = 60
_BUCKET = re.compile(r"s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/[\w.=@+-]+)*", re.ASCII)


@attrs.frozen(kw_only=True)
class Membership:
    store: str
    """An s3:// address, or the absolute path of a folder."""
    name: str
    endpoint: str = ""
    region: str = ""

    @property
    def is_bucket(self) -> bool:
        return self.store.startswith("s3://")


@attrs.frozen
class Keys:
    access_key_id: str = ""
    secret_access_key: str = attrs.field(default="", repr=False)
    session_token: str = attrs.field(default="", repr=False)


def is_name(name: str) -> bool:
    return 0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()


def read(host: sdk.HomeHost) -> Membership | None:
    path = _membership_file(host)
    try:
        return sdk.parse_json(path.read_bytes(), Membership)
    except FileNotFoundError:
        return None
    except sdk.Unreadable as error:
        raise sdk.Refusal(f"{path} is damaged: {error}.", "remove it, and join again.") from error


def read_keys(host: sdk.HomeHost, member: Membership) -> Keys:
    try:
        return sdk.parse_json(_keys_file(host).read_bytes(), Keys) if member.is_bucket else Keys()
    except (FileNotFoundError, sdk.Unreadable) as error:
        raise sdk.Refusal(
            "the keys to the team store are missing; `memorax team join` saves them again."
        ) from error


def write(host: sdk.HomeHost, member: Membership, keys: Keys) -> None:
    _write_private(_keys_file(host), attrs.asdict(keys))
    _write_private(_membership_file(host), attrs.asdict(member))


def remove(host: sdk.HomeHost) -> None:
    _keys_file(host).unlink(missing_ok=True)
    _membership_file(host).unlink(missing_ok=True)


def from_arguments(store: str, name: str, endpoint: str, region: str) -> tuple[Membership, Keys]:
    """Fill in what the arguments leave open from the AWS environment and profile."""
    if not is_name(name):
        raise sdk.Refusal(f"{name!r} cannot be a name.", f"give 1 to {MAX_NAME} plain characters.")
    if "://" not in store and store:
        if endpoint or region:
            raise sdk.Refusal("a folder has no endpoint or region.", "give s3://BUCKET/PREFIX.")
        return Membership(store=str(Path(store).expanduser().resolve()), name=name), Keys()
    if not _BUCKET.fullmatch(store := store.rstrip("/")):
        raise sdk.Refusal(f"{store!r} is no team store.", "give s3://BUCKET/PREFIX, or a folder.")
    profile = _profile()
    region = region or _variable("REGION", "DEFAULT_REGION") or profile.get("region", "us-east-1")
    if not re.fullmatch(r"[\w-]+", region, re.ASCII):
        raise sdk.Refusal(f"{region!r} is no region.", "give one such as eu-west-1.")
    endpoint = endpoint or _variable("ENDPOINT_URL_S3", "ENDPOINT_URL")
    endpoint = endpoint or profile.get("endpoint_url", f"https://s3.{region}.amazonaws.com")
    if not _is_endpoint(endpoint):
        raise sdk.Refusal("the endpoint is not valid.", "give https://HOST[:PORT], without keys.")
    member = Membership(store=store, name=name, endpoint=endpoint.rstrip("/"), region=region)
    return member, _keys(profile)


def _is_endpoint(endpoint: str) -> bool:
    try:
        url = urlsplit(endpoint)
        is_plain = re.fullmatch(r"https?://[\w.:/\[\]-]+", endpoint, re.ASCII)
        return bool(is_plain and url.hostname and url.port != 0)
    except ValueError:
        return False


def _keys(profile: dict[str, str]) -> Keys:
    names = [field.name for field in attrs.fields(Keys)]
    from_environment = Keys(*(_variable(name.upper()) for name in names))
    from_profile = Keys(*(profile.get(f"aws_{name}", "") for name in names))
    for keys in (from_environment, from_profile):
        if keys.access_key_id and keys.secret_access_key:
            return keys
    # Without keys of its own, the S3 client would ask an instance metadata address for some.
    raise sdk.Refusal(
        "found no AWS keys.",
        "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE to a profile with keys.",
    )


def _variable(*names: str) -> str:
    return next(filter(None, (os.environ.get(f"AWS_{name}") for name in names)), "")


def _profile() -> dict[str, str]:
    name, folder = _variable("PROFILE") or "default", Path.home() / ".aws"
    files = [
        _variable("CONFIG_FILE") or folder / "config",
        _variable("SHARED_CREDENTIALS_FILE") or folder / "credentials",
    ]
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read(files, encoding="utf-8")
    except (configparser.Error, UnicodeError):
        # The parser's own message would quote the line, which may hold a key.
        raise sdk.Refusal(f"{files[0]} or {files[1]} is not valid.", "mend it.") from None
    sections = filter(parser.has_section, (f"profile {name}", name))
    return {key: value for section in sections for key, value in parser.items(section)}


def _membership_file(host: sdk.HomeHost) -> Path:
    return host.connection_folder / "membership.json"


def _keys_file(host: sdk.HomeHost) -> Path:
    return host.connection_folder / "keys.json"


def _write_private(path: Path, value: object) -> None:
    sdk.write_file(path, json.dumps(value).encode())
