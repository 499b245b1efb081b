"""Add, update and delete preferences, in the file and for the store. It needs no backend."""

import contextlib
import itertools
import os
import re
import sys
from collections.abc import Callable

import attrs
import filelock

from memorax import sdk
from memorax.builtin.personal import pending, preferences, profile_sync, repository, stored, trust
from memorax.builtin.personal.ledger import Ledger, Seen, digest
from memorax.builtin.personal.preferences import Page, Preference, one_line, timestamp
from memorax.builtin.personal.profile import LOCK_SECONDS, MAX_BYTES, Profile, Reading

_MAX_FIELD_CHARACTERS = 2000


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

    def catch_up(self) -> None:
        """If a backend runs, make the file show the store, even where it was lost or never was."""
        host, profile = self._host, self._profile
        if host.reconcile() and not profile.path.exists():
            told = host.memories(stored.KIND, limit=sys.maxsize)
            bundle = profile.root / repository.BUNDLE
            # Only a change may make git ignore, and MemoraX trust, what lies there already.
            is_safe = profile.is_global or not bundle.exists() or (bundle / ".gitignore").exists()
            if is_safe and any(each.everywhere == profile.is_global for each in told):
                self._begin_file()
                host.reconcile()

    def remember(self, text: str) -> None:
        """In the backend. The store takes it even if the file cannot."""
        host, new = self._host, self._new(Wording(description=text))
        host.reconcile()
        # Nobody sees this outcome, and "use npm" is part of "never use npm".
        known = (each for each in host.all_of(stored.KIND).records if stored.holds(each))
        twin = next((r for r in known if r.text.casefold() == new.sentence.casefold()), None)
        if twin is None:
            new = attrs.evolve(new, id=_free_id(new, Page()))
            host.keep([stored.as_record(new, stored.id_of(new))])
        elif twin.id not in (each.id for each in host.memories(stored.KIND, limit=sys.maxsize)):
            # It was reversed since, and is now the later word again.
            host.keep([attrs.evolve(twin, data=twin.data | {"updated": new.updated})])
        self._begin_file()
        profile_sync.reconcile(host, self._profile, ())

    def _begin_file(self) -> None:
        profile = self._profile
        with contextlib.suppress(sdk.Refusal, OSError), profile.locked(self._host):
            self._check_place()
            self._keep_out_of_git()
            if not os.path.lexists(profile.path):
                self._forget_a_lost_file()
                sdk.write_file(profile.path, preferences.render(Page(), timestamp()).encode())

    def _new(self, wording: Wording) -> Preference:
        blank = Preference(id="", type="workflow", description="", created=timestamp())
        return self._worded(blank, wording)

    def add(self, wording: Wording) -> Outcome:
        """A description that is part of a known one is a duplicate."""
        new = self._new(wording)
        wanted = new.description.casefold()

        def decide(reading: Reading) -> _Step:
            for known in reading.trusted if self._profile.receipts else reading.page.preferences:
                if wanted in known.description.casefold():
                    return "duplicate", known
            return "added", attrs.evolve(new, id=_free_id(new, reading.page))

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
            updated=timestamp(),
        )
        if not new.description:
            raise sdk.Refusal("the description is empty.", "give one that is not all private.")
        return new

    def _line(self, text: str | None, otherwise: str) -> str:
        if text is None:
            return otherwise
        # Some secrets are recognised by their lines, others only once the lines are joined.
        line = self._host.clean(one_line(self._host.clean(text))).strip()
        if len(line) > _MAX_FIELD_CHARACTERS:
            raise sdk.Refusal(
                f"a preference's text may have {_MAX_FIELD_CHARACTERS:,} characters at most.",
                "shorten it, or write a procedure.",
            )
        return "" if line == "-" else line

    def _change(self, decide: Callable[[Reading], _Step]) -> Outcome:
        profile = self._profile
        self._check_place()
        self.catch_up()
        try:
            decide(profile.read())  # a change that is refused creates nothing
            profile.path.parent.mkdir(parents=True, exist_ok=True)
            beside = filelock.FileLock(profile.path.with_name(".memorax.lock"), LOCK_SECONDS)
            with profile.locked(self._host), beside:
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
        self._host.reconcile()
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
            text = preferences.render(page, timestamp())
            if len(text.encode()) > MAX_BYTES:
                raise sdk.Refusal(
                    f"{self._profile.path} is full ({MAX_BYTES // 1024} KiB).",
                    "delete or shorten a preference.",
                )
            # Receipts go first and cover both versions, so a crash in between disowns nothing.
            self._profile.vouch_for((*new, *reading.trusted))
            with contextlib.suppress(OSError):  # in a sandbox, it arrives as an edit by hand
                self._forget_a_lost_file()
            sdk.write_file(self._profile.path, text.encode())
            with contextlib.suppress(OSError):
                if new or subject in reading.trusted:
                    self._hand_over(subject, status)
        return Outcome(
            status=status,
            id=subject.id,
            active_count=len(page.preferences),
            total_count=page.total_count,
        )

    def _forget_a_lost_file(self) -> None:
        if not self._profile.path.exists():
            Ledger.of(self._host, self._profile.path).write({})

    def _hand_over(self, entry: Preference, status: str) -> None:
        profile = self._profile
        if profile.distrust() or (self._host.project.is_off and not profile.is_global):
            return
        ledger, key = Ledger.of(self._host, profile.path), digest(entry.id)
        entries = ledger.read()
        seen = entries.pop(key, None)
        memory_id = seen.id if seen and status != "added" else stored.id_of(entry)
        pending.add(self._host, profile, pending.Change(memory_id, entry, status == "deleted"))
        if status != "deleted":
            entries[key] = Seen(memory_id, stored.wording_of(entry))
        ledger.write(entries)


def _find(reading: Reading, name: str) -> Preference:
    for preference in reading.page.preferences:
        if preference.id == name:
            return preference
    raise sdk.Refusal(
        f"this profile has no preference {name!r}.",
        "list the profile to see its ids. The global one is separate.",
    )


def _free_id(new: Preference, page: Page) -> str:
    words = re.findall("[a-z0-9]+", new.description.lower())[:5] or [new.type, "preference"]
    stem = f"pref_{new.created[:10].replace('-', '')}_{'-'.join(words)[:80]}"
    taken = {each.id for each in page.preferences}
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
