"""Put the user's answers to a form, and their verdict on a plan, into words."""

from collections.abc import Iterator

import attrs

from memorax import sdk
from memorax_copilot.records import Choice


@attrs.frozen(kw_only=True)
class _Option:
    const: object = None
    title: str = ""


@attrs.frozen(kw_only=True)
class _Field:
    title: str = ""
    options: tuple[_Option, ...] = attrs.field(default=(), alias="oneOf")

    def shown(self, value: object) -> str:
        """The record has an option's key, and the user saw its title."""
        if isinstance(value, list):
            return ", ".join(map(self.shown, value))
        if isinstance(value, bool):
            return "yes" if value else "no"
        return next((each.title for each in self.options if each.const == value), "") or str(value)


@attrs.frozen(kw_only=True)
class _Form:
    properties: dict[str, _Field] = attrs.field(factory=dict)


def words_of(choice: Choice) -> Iterator[str]:
    if choice.feedback and not choice.approved:
        yield sdk.refusal_of("the plan", choice.feedback)
    if choice.question and isinstance(answers := choice.answers, dict):
        form = sdk.shaped(choice.form, _Form) or _Form()
        for name, value in answers.items():
            field = form.properties.get(name, _Field())
            part = (field.title or name) if len(answers) > 1 else ""
            if words := field.shown(value):
                yield sdk.answer_to(f"{choice.question} {part}", words)
