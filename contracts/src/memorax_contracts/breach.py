"""The exception by which a check reports a broken row."""


class Breach(Exception):
    """A plugin breaks a row. `seen` is the evidence and `fix` tells its author what to change."""

    def __init__(self, seen: str, fix: str) -> None:
        super().__init__(f"{seen}\nfix: {fix}")
