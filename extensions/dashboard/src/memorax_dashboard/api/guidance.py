"""What agents are told without asking: preferences, procedures and lessons."""

from memorax_dashboard.api.query import Query
from memorax_dashboard.api.rows import GLOBAL, PAGE_ROWS, Paged, rows_of

_MOST = 1000


def personal(query: Query) -> Paged:
    """The project's own of one kind, and then those for every project."""
    found = [
        memory
        for everywhere in sorted({query.text("scope") == GLOBAL, True})
        for memory in query.project.list(
            kinds=[query.text("kind")], everywhere=everywhere, limit=_MOST
        ).results
    ]
    return Paged(rows=rows_of(query, found[query.number("offset") :][:PAGE_ROWS]), total=len(found))


def lessons(query: Query) -> Paged:
    found = query.project.lessons()
    return Paged(rows=found[query.number("offset") :][:PAGE_ROWS], total=len(found))
