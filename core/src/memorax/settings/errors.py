class MemoraxError(Exception):
    """A failure that the user can act on: the message names the cause, `hint` the way out."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint
