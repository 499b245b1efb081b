"""The requests behind the methods that only an extension's `Host` has, where they are described."""

import attrs

from memorax.api.memories import Changed
from memorax.api.request import Nothing, Request
from memorax.sdk import StoredMemory


@attrs.frozen
class Stored:
    memories: list[StoredMemory]


@attrs.frozen
class OfKindRequest(Request[Stored]):
    kind: str
    limit: int
    this_branch: bool
    attended: bool = False


@attrs.frozen
class Put:
    id: str


@attrs.frozen
class PutRequest(Request[Put]):
    kind: str
    key: str
    text: str
    data: dict[str, str]


@attrs.frozen
class RetireRequest(Request[Changed]):
    id: str


@attrs.frozen
class Similarities:
    values: list[float]


@attrs.frozen
class SimilarityRequest(Request[Similarities]):
    text: str
    others: tuple[str, ...]


@attrs.frozen
class Folder:
    folder: str


@attrs.frozen
class FolderRequest(Request[Folder]):
    """Give the folder of an agent's session, if the project's rules let it read there."""


@attrs.frozen
class SignIn:
    url: str


@attrs.frozen
class SignInRequest(Request[SignIn]):
    plugin: str


@attrs.frozen
class WakeRequest(Request[Nothing]):
    plugin: str
