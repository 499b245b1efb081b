"""Fetch the model. `scripts/install` runs this module, since setup may only show its plan."""

from memorax.cli.output import warn
from memorax.embedding.model_files import fetch_model
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home


def fetch_or_warn(home: Home) -> None:
    home.create()
    try:
        fetch_model(home)
    except MemoraxError as error:
        warn("warning", str(error), error.hint)


if __name__ == "__main__":
    fetch_or_warn(Home.find())
