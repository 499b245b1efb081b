"""The requests that extensions need. Most are described at their methods of `Host`."""

import attrs

from memorax.api.memories import Changed
from memorax.api.records import Record
from memorax.api.request import Nothing, Request, names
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


@attrs.frozen
class ReconcileRequest(Request[Nothing]):
    pass


@attrs.frozen
class AllOf:
    records: list[Record]
    erased: list[str]
    """The ids of those that were erased, or have left the project."""


@attrs.frozen
class AllOfRequest(Request[AllOf]):
    """Give the project's memories of a kind, whatever their status."""

    kind: str


@attrs.frozen
class KeepRequest(Request[Nothing]):
    """Store the text and data of `records` by id, or forget those that have that status.

    One that has ended or was erased stays so, unless it is among `restored`. Automatic recall
    leaves them to the extension. A project that is off keeps nothing.
    """

    records: list[Record]
    restored: tuple[str, ...] = attrs.field(default=(), converter=names)
