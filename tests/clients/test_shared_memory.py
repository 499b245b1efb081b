"""Real clients, connected by `memorax setup`, share one memory. They must be on the PATH."""

import itertools

import pytest

from tests.clients.drivers import DRIVERS
from tests.clients.machine import Machine
from tests.clients.model.server import model_answering

QUESTION = "How should invoice totals be rounded in the billing service?"
DECISION = (
    "Round invoice totals with Decimal and ROUND_HALF_UP, because the tax office requires it."
)
FOLLOW_UP = "What did we decide about rounding invoice totals in the billing service?"


@pytest.fixture
def machine(model, tmp_path):
    machine = Machine(tmp_path / "home")
    clients = [argument for client in DRIVERS for argument in ("--client", client)]
    try:
        machine.run(["memorax", "setup", "--yes", *clients])
        yield machine
    finally:
        machine.run(["memorax", "stop"])


@pytest.mark.parametrize(
    ("first", "second"), [*itertools.pairwise([*DRIVERS, "claude"]), ("codex", "claude")]
)
def test_a_turn_in_one_client_reaches_the_model_of_another(machine, first, second):
    with model_answering(DECISION) as model:
        assert DECISION in DRIVERS[first](machine, model.url, QUESTION)
    machine.wait_until_stored()

    with model_answering("Noted.") as model:
        DRIVERS[second](machine, model.url, FOLLOW_UP)

    assert model.was_told(FOLLOW_UP)
    assert model.was_told(DECISION), machine.trace()
    assert machine.run(["git", "status", "--porcelain", "--ignored"]) == ""
