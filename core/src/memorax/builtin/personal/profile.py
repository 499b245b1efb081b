"""Locate and read a profile, and tell which of its preferences are trusted."""

import contextlib
import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import attrs

from memorax import sdk
from memorax.builtin.personal import files, preferences, repository, trust
from memorax.builtin.personal.preferences import Page, Preference

MAX_BYTES = 64 * 1024
LOCK_SECONDS = 20
_USER_SCOPE = "user"
_NAME = f"{repository.PROFILE_FOLDER}/preferences.md"


@attrs.frozen(kw_only=True)
class Reading:
    page: Page
    trusted: tuple[Preference, ...]
    distrust: str = ""
    """Why the others are not trusted."""


@attrs.frozen(kw_only=True)
class Profile:
    scope: str
    root: Path
    name: str = _NAME
    receipts: Path | None = None
    """Outside a repository, the digests of the preferences that MemoraX wrote.

    There is one per preference, so that adding to a planted file does not vouch for the rest.
    """

    @classmethod
    def of(cls, host: sdk.Host, *, is_global: bool = False) -> Self:
        if is_global:
            return cls(scope=_USER_SCOPE, root=host.data_folder, name="preferences.md")
        project = host.project
        root = project.main_root
        receipts = host.data_folder / "receipts" / hashlib.sha256(bytes(root)).hexdigest()
        return cls(
            scope=project.scope, root=root, receipts=None if project.is_repository else receipts
        )

    @property
    def is_global(self) -> bool:
        return self.scope == _USER_SCOPE

    @property
    def path(self) -> Path:
        return self.root / self.name

    def distrust(self) -> str:
        """Give the reason to trust none of the file, or nothing."""
        if self.is_global:
            return ""
        return (trust.linked if self.receipts else trust.distrust)(self.root, self.name)

    def read(self) -> Reading:
        if not os.path.lexists(self.path):
            return Reading(page=Page(), trusted=())
        if not self.is_global and (reason := trust.linked(self.root, self.name)):
            return Reading(page=Page(), trusted=(), distrust=reason)
        try:
            page = preferences.parse(files.read_text(self.path, MAX_BYTES))
        except sdk.Unreadable as error:
            raise sdk.Refusal(
                f"{self.path} cannot be read: {error}. It was left as it is.",
                "correct the file, or move it away.",
            ) from error
        if reason := self.distrust():
            return Reading(page=page, trusted=(), distrust=reason)
        if not self.receipts:
            return Reading(page=page, trusted=page.preferences)
        written = self.receipts.read_text().split() if self.receipts.exists() else []
        trusted = tuple(each for each in page.preferences if sdk.digest(each.sentence) in written)
        if foreign := len(page.preferences) - len(trusted):
            reason = (
                f"this is no repository, and MemoraX did not write {foreign} of its preferences "
                "here (`memorax user-profile update` adopts one)"
            )
        return Reading(page=page, trusted=trusted, distrust=reason)

    @contextlib.contextmanager
    def locked(self, host: sdk.HomeHost) -> Iterator[None]:
        """Keep commands and the backend apart. A sandbox that shuts the home goes on without."""
        import filelock

        path = host.data_folder / "cache" / f"{hashlib.sha256(bytes(self.path)).hexdigest()}.lock"
        with contextlib.ExitStack() as stack:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(filelock.FileLock(path, LOCK_SECONDS))
            except filelock.Timeout as error:
                raise sdk.Refusal(f"another process holds {self.path}.", "try again.") from error
            except OSError:
                pass
            yield

    def vouch_for(self, written: Iterable[Preference]) -> None:
        if self.receipts:
            digests = "\n".join(sdk.digest(each.sentence) for each in written)
            sdk.write_file(self.receipts, digests.encode())
