"""Add and change notes, tasks and links, for the commands and the tools alike."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import attrs

from memorax import sdk
from memorax_notebook import entries, views
from memorax_notebook.board import Board
from memorax_notebook.entries import BLOCKED_BY, RELATED_TO, SUBTASK_OF, TASK, Entry
from memorax_notebook.targets import Target, read_place, read_target

_ATTEMPTS = 5


@attrs.frozen(kw_only=True)
class Change:
    """None leaves a field as it is, and an empty text unsets it. Lists add."""

    title: str | None = None
    body: str | None = None
    tags: tuple[str, ...] = ()
    untag: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    status: str | None = None
    priority: str | None = None
    due: str | None = None
    assignee: str | None = None
    parent: str | None = None
    blocked_by: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class _Write:
    text: str | None = None
    data: dict[str, object] = attrs.field(factory=dict)
    link: list[sdk.Link] = attrs.field(factory=list)
    unlink: list[sdk.Link] = attrs.field(factory=list)


@attrs.frozen
class Editor:
    host: sdk.Host
    folder: Path
    """What paths are relative to."""

    def add(self, kind: str, change: Change, supersedes: str = "") -> Entry:
        old = entries.fetch(self.host, supersedes) if supersedes else None
        if old and old.scope != self.host.project.scope:
            raise sdk.Refusal(
                f"{old.id} holds in every project, so a {kind} of this one cannot supersede it.",
                "use `memorax add --global --supersedes`.",
            )
        if old and old.standing is not sdk.Status.ACTIVE:
            raise sdk.Refusal(
                f"{old.id} is {old.standing} already.", "add this without superseding."
            )
        if kind == TASK and change.status is None:
            change = attrs.evolve(change, status=entries.TODO)
        write = self._planned(kind, None, change)
        new = self.host.write(kind=kind, text=write.text, data=write.data, link=tuple(write.link))
        assert new.record
        if old:
            self.host.resolve(keep=new.record.id, other=old.id)
        return entries.of_record(new.record)

    def edit(self, kind: str, wanted: str, change: Change, expect: int | None) -> Entry:
        if change == Change():
            raise sdk.Refusal("there is nothing to change.", "give a field with its new value.")
        return self._update(wanted, kind, expect, lambda now: self._planned(kind, now, change))

    def link(self, source: str, typed: str, relation: str, expect: int | None) -> Entry:
        target = read_target(typed, self.folder, self.host.project.root)
        relation = entries.snake_case(relation) or RELATED_TO

        def planned(now: Entry) -> _Write:
            if relation not in (SUBTASK_OF, BLOCKED_BY):
                return _Write(link=[self._link_to(target, relation)])
            if now.kind != TASK or not target.id:
                raise sdk.Refusal(f"{relation} joins two tasks.", "choose another relation.")
            replaced = _parent_links(now) if relation == SUBTASK_OF else []
            return _Write(link=self._task_links(now, relation, [target.id]), unlink=replaced)

        return self._update(source, "", expect, planned)

    def unlink(self, source: str, typed: str, relation: str, expect: int | None) -> Entry:
        """Without a relation, every link to the target goes. The target need not exist any more."""
        target = read_target(typed, self.folder, self.host.project.root)
        relation = entries.snake_case(relation)

        def planned(now: Entry) -> _Write:
            links = [link for link in now.links if relation in ("", link.relation)]
            exact = [link for link in links if link.target == str(target)]
            by_id = (link for link in links if link.kind is target.kind is sdk.LinkKind.MEMORY)
            begun = [link for link in by_id if link.target.startswith(typed)]
            if not (found := exact or begun):
                raise sdk.Refusal(
                    f"{now.id} has no such link to {target}.",
                    f"a link is removed where it starts: see `memorax related {now.id}`.",
                )
            if len({link.target for link in found}) > 1:
                raise sdk.Refusal(f"several ids begin with {typed!r}.", "give more of the id.")
            return _Write(unlink=found)

        return self._update(source, "", expect, planned)

    def _update(
        self, wanted: str, kind: str, expect: int | None, planned: Callable[[Entry], _Write]
    ) -> Entry:
        """A plan rests on what was read, so it is made again if another writes in between."""
        for _ in range(_ATTEMPTS):
            now = entries.fetch(self.host, wanted, kind)
            if expect not in (None, now.revision):
                break
            write = planned(now)
            answer = self.host.write(
                id=now.id,
                text=write.text,
                data=write.data,
                link=tuple(write.link),
                unlink=tuple(write.unlink),
                expected_revision=now.revision,
            )
            if answer.written and answer.record:
                return entries.of_record(answer.record)
        present = views.quoted([" · ".join(views.marks(now)), now.text])
        raise sdk.Refusal(
            f"{now.id} is at version {now.revision} by now, and was not changed. "
            f"It says:\n{present}\n",
            "work that into your change, and try again.",
        )

    def _planned(self, kind: str, now: Entry | None, change: Change) -> _Write:
        root = self.host.project.root
        places = (read_place(file, self.folder, root) for file in change.files)
        links = [self._link_to(place, RELATED_TO) for place in places]
        links += self._task_links(now, SUBTASK_OF, [change.parent] if change.parent else [])
        links += self._task_links(now, BLOCKED_BY, change.blocked_by)
        return _Write(
            text=_text(now, change),
            data=self._data(kind, now, change),
            link=links,
            unlink=_parent_links(now) if now and change.parent is not None else [],
        )

    def _data(self, kind: str, now: Entry | None, change: Change) -> dict[str, object]:
        if change.status is not None and not change.status.strip():
            raise sdk.Refusal("a task needs a status.", f"give {', '.join(entries.STATUSES)}.")
        typed = {name: getattr(change, name) for name in entries.FIELDS[TASK] if name != "tags"}
        data = entries.checked_fields(kind, {k: v for k, v in typed.items() if v is not None})
        if change.tags or change.untag:
            # Tags become lower case, in which a secret is no longer recognised.
            added = entries.tags_of([self.host.clean(tag) for tag in change.tags])
            removed = {*change.untag, *entries.tags_of(change.untag)}
            tags = dict.fromkeys((*(now.tags if now else ()), *added))
            data["tags"] = [tag for tag in tags if tag not in removed] or None
        return data

    def _link_to(self, target: Target, relation: str) -> sdk.Link:
        if target.path and not os.path.lexists(self.host.project.root / target.path):
            raise sdk.Refusal(
                f"there is no file {target.path}.", f"paths are relative to {self.folder}."
            )
        return sdk.Link(relation=relation, kind=target.kind, target=str(target))

    def _task_links(self, task: Entry | None, relation: str, ids: Iterable[str]) -> list[sdk.Link]:
        others = [entries.fetch(self.host, wanted, TASK) for wanted in ids]
        if task and others:
            board = Board(self.host)
            for other in others:
                if board.leads_to(other, relation, task):
                    raise sdk.Refusal(
                        f"{task.id} {relation} {other.id} would close a cycle.",
                        "remove one of its links with `memorax link FROM TO --remove`.",
                    )
        return [
            sdk.Link(relation=relation, kind=sdk.LinkKind.MEMORY, target=other.id)
            for other in others
        ]


def _parent_links(task: Entry) -> list[sdk.Link]:
    return [link for link in task.links if link.relation == SUBTASK_OF]


def _text(now: Entry | None, change: Change) -> str | None:
    if now and change.title is None and change.body is None:
        return None
    title, body = entries.split(now.text if now else "")
    title = title if change.title is None else change.title
    if not title.strip():
        raise sdk.Refusal("the title is empty.", "give one line that says what it is about.")
    return entries.joined(title, body if change.body is None else change.body)
