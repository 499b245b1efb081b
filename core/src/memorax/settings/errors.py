"""The errors that users and agents are shown."""


class MemoraxError(Exception):
    """A failure that the user can act on: the message names the cause, `hint` the way out."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


class Refusal(MemoraxError):
    """Raise this, as `Refusal(cause, hint)`, for a failure that the user or agent can act on."""
