"""Add, update and delete preferences. Each change is redacted, locked and atomic."""

import itertools
import os
import re
from collections.abc import Callable
from datetime import UTC, datetime

import attrs
import filelock

from memorax import sdk
from memorax.builtin.personal import preferences, repository, trust
from memorax.builtin.personal.preferences import Preference
from memorax.builtin.personal.profile import MAX_BYTES, Profile, Reading

_MAX_FIELD_CHARACTERS = 2000
_LOCK_SECONDS = 20
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@attrs.frozen(kw_only=True)
class Wording:
    """What the user gave. None leaves a field as it is."""

    description: str
    type: str | None = None
    applies_when: str | None = None
    do_not_apply_when: str | None = None


@attrs.frozen(kw_only=True)
class Outcome:
    status: str
    id: str
    active_count: int
    total_count: int
    gitignore_updated: bool = False


_Step = tuple[str, Preference]
"""The status, and the preference that it concerns."""


@attrs.frozen
class Editor:
    _host: sdk.Host
    _profile: Profile

    def add(self, wording: Wording, *, exact: bool = False) -> Outcome:
        """Unless `exact`, a description that is part of a known one is a duplicate too."""
        now = _now()
        new = self._worded(Preference(id="", type="workflow", description="", created=now), wording)
        wanted = new.description.casefold()

        def decide(reading: Reading) -> _Step:
            for known in reading.trusted if self._profile.receipts else reading.page.preferences:
                held = known.description.casefold()
                if wanted == held or (not exact and wanted in held):
                    return "duplicate", known
            return "added", attrs.evolve(new, id=_free_id(new, reading))

        return self._change(decide)

    def update(self, name: str, wording: Wording) -> Outcome:
        return self._change(lambda found: ("updated", self._worded(_find(found, name), wording)))

    def delete(self, name: str) -> Outcome:
        return self._change(lambda found: ("deleted", _find(found, name)))

    def _worded(self, old: Preference, wording: Wording) -> Preference:
        new = attrs.evolve(
            old,
            type=wording.type or old.type,
            description=self._line(wording.description, ""),
            applies_when=self._line(wording.applies_when, old.applies_when),
            do_not_apply_when=self._line(wording.do_not_apply_when, old.do_not_apply_when),
            updated=_now(),
        )
        if not new.description:
            raise sdk.Refusal("the description is empty.", "give one that is not all private.")
        return new

    def _line(self, text: str | None, otherwise: str) -> str:
        if text is None:
            return otherwise
        # Some secrets are recognised by their lines, others only once the lines are joined.
        line = self._host.clean(" ".join(_CONTROL.sub(" ", self._host.clean(text)).split())).strip()
        if len(line) > _MAX_FIELD_CHARACTERS:
            raise sdk.Refusal(
                f"a preference's text may have {_MAX_FIELD_CHARACTERS:,} characters at most.",
                "shorten it, or write a procedure.",
            )
        return "" if line == "-" else line

    def _change(self, decide: Callable[[Reading], _Step]) -> Outcome:
        profile = self._profile
        self._check_place()
        try:
            decide(profile.read())  # a change that is refused creates nothing
            profile.path.parent.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(profile.path.with_name(".memorax.lock"), _LOCK_SECONDS):
                ignored = self._keep_out_of_git()
                reading = profile.read()
                outcome = self._write(reading, *decide(reading))
        except filelock.Timeout as error:
            raise sdk.Refusal(f"another process holds {profile.path}.", "try again.") from error
        except OSError as error:
            raise sdk.Refusal(
                f"{error.filename or profile.path} cannot be written: {error.strerror}.",
                "make it writable. In a sandbox, use the MCP tool `user_profile`.",
            ) from error
        return attrs.evolve(outcome, gitignore_updated=ignored)

    def _check_place(self) -> None:
        profile = self._profile
        if profile.is_global:
            if self._host.project.is_confined:
                raise sdk.Refusal(
                    "a project rule keeps this project's memories from reaching others.",
                    "use the project's profile, or change the global one from another folder.",
                )
        elif not profile.root.is_dir():
            raise sdk.Refusal(f"the folder {profile.root} is gone.", "restore it.")
        elif (reason := profile.distrust()) not in ("", trust.NOT_IGNORED):
            raise sdk.Refusal(
                f"{profile.path} was not changed: {reason}.", "put that right, or use `--global`."
            )

    def _keep_out_of_git(self) -> bool:
        path = self._profile.root / repository.BUNDLE / ".gitignore"
        if self._profile.is_global or os.path.lexists(path):
            return False
        sdk.write_file(path, b"*\n")
        return True

    def _write(self, reading: Reading, status: str, subject: Preference) -> Outcome:
        page = reading.page
        if status != "duplicate":
            new = () if status == "deleted" else (subject,)
            kept = (*new, *(each for each in page.preferences if each.id != subject.id))
            page = attrs.evolve(page, preferences=kept, total_count=len(kept))
            text = preferences.render(page, _now())
            if len(text.encode()) > MAX_BYTES:
                raise sdk.Refusal(
                    f"{self._profile.path} is full ({MAX_BYTES // 1024} KiB).",
                    "delete or shorten a preference.",
                )
            # Receipts go first and cover both versions, so a crash in between disowns nothing.
            self._profile.vouch_for((*new, *reading.trusted))
            sdk.write_file(self._profile.path, text.encode())
        return Outcome(
            status=status,
            id=subject.id,
            active_count=len(page.preferences),
            total_count=page.total_count,
        )


def _find(reading: Reading, name: str) -> Preference:
    for preference in reading.page.preferences:
        if preference.id == name:
            return preference
    raise sdk.Refusal(
        f"this profile has no preference {name!r}.",
        "list the profile to see its ids. The global one is separate.",
    )


def _free_id(new: Preference, reading: Reading) -> str:
    words = re.findall("[a-z0-9]+", new.description.lower())[:5] or [new.type, "preference"]
    stem = f"pref_{new.created[:10].replace('-', '')}_{'-'.join(words)[:80]}"
    taken = {each.id for each in reading.page.preferences}
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
