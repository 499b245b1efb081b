"""Decide, for one memory, what to change here and in the store.

A decision rests on states alone, so making it again after a crash or a lost race is safe.
"""

import attrs

from memorax import sdk
from memorax.builtin.team.content import PARTS, STANDING, WORDING, Clean, Content
from memorax.builtin.team.ledger import Choice, Entry
from memorax.builtin.team.rows import Row


@attrs.frozen(kw_only=True)
class Case:
    me: str
    clean: Clean
    may_send: bool
    is_closed: bool
    """A rule hides the project's memories, so a missing `record` tells nothing."""
    is_whole: bool
    """The project is shared as a whole."""
    entry: Entry
    row: Row | None
    record: sdk.Record | None
    is_gone: bool
    """The user forgot or erased it here."""

    @property
    def is_mine(self) -> bool:
        return self.row is not None and self.row.owner == self.me

    @property
    def is_wanted(self) -> bool:
        """The user shares the memory that is here, and it is theirs to share."""
        choice = self.entry.choice
        is_chosen = choice is Choice.SHARED or (self.is_whole and choice is Choice.NONE)
        return self.may_send and is_chosen and bool(self.record and not self.record.source.author)


@attrs.frozen
class Plan:
    entry: Entry
    """As it stands once this machine has done its part, and before `write`."""
    write: Row | None = None
    take: Content | None = None
    restore: bool = False
    hide: bool = False
    erase_copy: bool = False


def plan(case: Case) -> Plan:
    """Raise `Unreadable` if the memory here cannot be shared."""
    row = case.row
    seen = attrs.evolve(case.entry, stamp="", owner="", problem="")
    if row:
        seen = attrs.evolve(seen, stamp=row.stamp, owner=row.owner)
    if row and row.memory:
        return _with_live_row(case, seen, row, row.memory)
    return _without_live_row(case, attrs.evolve(seen, linked=False))


def after_writing(entry: Entry, row: Row) -> Entry:
    base = " ".join(row.memory.digests()) if row.memory else entry.base
    return attrs.evolve(entry, stamp=row.stamp, owner=row.owner, linked=bool(row.memory), base=base)


def _without_live_row(case: Case, entry: Entry) -> Plan:
    row, record = case.row, case.record
    is_news = row is not None and row.stamp not in (case.entry.stamp, case.entry.sent)
    if row and case.is_mine and is_news and case.entry.linked and not entry.asked:
        # The user did this on another machine.
        if row.forgotten:
            return Plan(entry, hide=True, erase_copy=True)
        return Plan(attrs.evolve(entry, choice=Choice.LAPSED))
    if record and case.is_wanted:
        new = Row(owner=case.me, changed_at=entry.changed_at, memory=Content.of(record, case.clean))
        pending = attrs.evolve(after_writing(entry, new), stamp=entry.stamp, choice=Choice.SHARED)
        return Plan(pending, write=new)
    is_unseen_copy = case.is_closed and case.entry.linked and entry.choice is Choice.NONE
    is_anothers = bool(record.source.author) if record else case.is_gone or is_unseen_copy
    return Plan(entry, erase_copy=row is not None and not case.is_mine and is_anothers)


def _with_live_row(case: Case, entry: Entry, row: Row, theirs: Content) -> Plan:
    is_unshared = entry.asked and entry.choice in (Choice.PRIVATE, Choice.LAPSED)
    if case.is_mine and (is_unshared or (case.is_gone and entry.linked)):
        ending = Row(owner=case.me, changed_at=entry.changed_at, forgotten=not is_unshared)
        return Plan(entry, write=ending)

    apart = Plan(attrs.evolve(entry, linked=False))
    if not (case.may_send or entry.linked):
        return apart
    if case.is_closed:  # the old stamp brings it up again once the project opens
        return Plan(case.entry)
    choice = Choice.SHARED if case.is_mine or case.is_wanted else entry.choice
    linked = attrs.evolve(entry, choice=choice, linked=True, base=" ".join(theirs.digests()))
    if case.record is None:
        is_back = case.is_gone and case.is_mine and entry.choice is Choice.SHARED
        if case.is_gone and not (entry.linked or is_back):
            return apart
        return Plan(linked, take=theirs, restore=is_back)

    ours = Content.of(case.record, case.clean)
    if not _follows(case, case.record, ours, theirs):
        return apart
    base = entry.base.split() or _assumed_base(case.record, ours)
    is_tidied = ours.status == "archived" and ours.digests()[STANDING] != base[STANDING]
    if is_tidied and not (case.is_mine or ours.managed):
        ours = ours.taking(STANDING, theirs)  # one member's `tidy` must not thin out the team's
    merged = _merged(base, ours, theirs, ours_is_later=entry.changed_at > row.changed_at)
    write = Row(owner=row.owner, changed_at=max(entry.changed_at, row.changed_at), memory=merged)
    has_new_owner = case.record.source.is_copy and case.entry.owner != row.owner
    return Plan(
        linked,
        take=merged if merged.digests() != ours.digests() or has_new_owner else None,
        write=write if merged.digests() != theirs.digests() and case.may_send else None,
    )


def _follows(case: Case, record: sdk.Record, ours: Content, theirs: Content) -> bool:
    """False for a private memory that has a shared one's id, or was changed while unshared."""
    if case.is_wanted or record.source.author:
        return True
    tells_nothing_new = ours.digests() in (theirs.digests(), case.entry.base.split())
    is_fresh_copy = record.source.is_copy and case.entry.choice is Choice.NONE
    return case.is_mine and (tells_nothing_new or is_fresh_copy)


def _assumed_base(record: sdk.Record, ours: Content) -> list[str]:
    """For two that never agreed: only an edit or an ending counts as a change made here."""
    base = attrs.evolve(ours, status="active", successor="").digests()
    if record.history:
        base[WORDING] = ""
    return base


def _merged(base: list[str], ours: Content, theirs: Content, *, ours_is_later: bool) -> Content:
    merged, our_digests, their_digests = theirs, ours.digests(), theirs.digests()
    for part in range(len(PARTS)):
        if our_digests[part] != base[part] and (ours_is_later or their_digests[part] == base[part]):
            merged = merged.taking(part, ours)
    return merged
