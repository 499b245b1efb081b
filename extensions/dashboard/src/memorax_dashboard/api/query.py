"""Read the parameters of a page's request."""

from collections.abc import Mapping

import attrs

from memorax import sdk


@attrs.frozen
class Query:
    host: sdk.HomeHost
    parameters: Mapping[str, str]

    @property
    def project(self) -> sdk.Connection:
        """The memory of the project that the page shows."""
        return self.host.in_scope(self.text("scope"))

    def text(self, name: str) -> str:
        return self.parameters.get(name, "")

    def number(self, name: str, default: int = 0) -> int:
        given = self.text(name) or str(default)
        if not (given.isdecimal() and len(given) < 10):
            raise sdk.Refusal(f"the {name} {given[:20]!r} is not a number.", "give one.")
        return int(given)
