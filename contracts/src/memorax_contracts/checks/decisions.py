"""Check plans, decisions, rewinds and the like, each on the samples that show it."""

from collections.abc import Callable

from memorax_contracts.checks.turns import expect_all, holds_nothing_forbidden
from memorax_contracts.trial import Trial


def _row(situations: tuple[str, ...], fix: str) -> Callable[[Trial], None]:
    def check(trial: Trial) -> None:
        for sample in trial.covering(situations):
            for late in (False, True):
                replay = trial.replay(sample, "read after the session ended" * late, late=late)
                expect_all(replay, fix)
                holds_nothing_forbidden(replay)

    return check


unfinished_turn = _row(
    ("interrupted", "failed"),
    "give the user's words and the files in a Turn with `unfinished`. Set PromptSubmitted.turn, "
    "so that the core asks for a turn whose end no hook reports.",
)
whole_answer = _row(
    ("sent_back", "output_limit"),
    "keep every answer that the user saw, in order, with a blank line between them.",
)
approved_plan = _row(
    ("plan",), "give a plan in Turn.plans once the record shows that the user approved it."
)
users_decisions = _row(
    ("decision",), "add `answer_to` and `refusal_of` to Turn.user, and nothing else of the tool."
)
typed_words = _row(
    ("editor_context",), "leave out what the editor or the client put around the user's words."
)
rewound_turn = _row(("rewound",), "name the abandoned turns in `undoes` of the turn that follows.")
headless_run = _row(("headless",), "set Turn.headless where the record proves it, and only there.")
