"""The list of sessions, and one of them as a conversation."""

from memorax_dashboard.api import markdown
from memorax_dashboard.api.query import Query
from memorax_dashboard.api.rows import PAGE_ROWS, Paged, record_rows, rows_of, title_of


def sessions(query: Query) -> Paged:
    found = query.project.sessions(limit=PAGE_ROWS, offset=query.number("offset"))
    firsts = rows_of(query, [each.first for each in found.sessions])
    rows = [
        {"first": first, "last_at": each.last_at, "memories": each.memories}
        for first, each in zip(firsts, found.sessions, strict=True)
    ]
    return Paged(rows=rows, total=found.total)


def session(query: Query) -> object:
    outline = query.project.session(query.text("client"), query.text("session"))
    ids = outline.ids[query.number("offset") :][:PAGE_ROWS]
    records = query.project.fetch([(query.text("scope"), memory_id) for memory_id in ids])
    turns = [
        {
            "row": row,
            "asked": markdown.tokens(record.user),
            "said": markdown.tokens(record.text or record.assistant),
        }
        for row, record in zip(record_rows(query, records), records, strict=True)
    ]
    earlier, later = (
        first and {"client": first.client, "session": first.session, "title": title_of(first.text)}
        for first in (outline.earlier, outline.later)
    )
    paged = Paged(rows=turns, total=len(outline.ids))
    return {"turns": paged, "resume": outline.resume, "earlier": earlier, "later": later}
