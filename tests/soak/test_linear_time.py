"""Eight times the text may take about eight times as long. A quadratic rule would take 64."""

import random
import time
import timeit

import pytest

from memorax.redaction.cleaner import Cleaner
from memorax.redaction.frame import OPENING
from memorax.scope.git_config import parse
from memorax.scope.remotes import normalise, remote_urls
from tests.test_redaction import PIECES

ODD = [*"a1 \n\"'\\=:@/-_.", "token", "password=", "Bearer ", "eyJ", "sk-", "a://", "a://b:"]
ODD += ["<private>", "<private ", OPENING, "-----BEGIN " + "PRIVATE KEY-----", "[REDACTED:", "--"]
CONFIG = [*' \n"\\[#a@:/', '[remote "a', "url=", "\\\n"]


def growth(work, head, unit):
    def seconds(length):
        text = head + unit * (length // len(unit))
        return min(timeit.repeat(lambda: work(text), timer=time.process_time, number=1, repeat=3))

    return seconds(40_000) / max(seconds(5_000), 0.0005)


def cases(pieces, count):
    chance = random.Random(1)

    def part():
        piece = chance.choice(pieces)
        return chance.choice([piece, piece[: chance.randint(1, len(piece))]])

    for _ in range(count):
        yield part(), "".join(part() for _ in range(chance.randint(1, 2)))


def test_the_measure_notices_quadratic_work():
    assert growth(lambda text: [text.count("b") for _ in text], "", "a") > 24


def test_cleaning_takes_linear_time():
    pairs = [*((head, unit) for head in ODD for unit in ODD), *cases([*PIECES, *ODD], 600)]

    assert [pair for pair in pairs if all(growth(Cleaner(), *pair) > 24 for _ in "12")] == []


@pytest.mark.parametrize("start", ["", '[remote "origin"]\nurl = '])
def test_reading_a_git_config_takes_linear_time(start):
    def read(text):
        return [
            normalise(url) for url in dict(remote_urls(parse.__wrapped__(start + text))).values()
        ]

    pairs = [(head, unit) for head in CONFIG for unit in CONFIG] + list(cases(CONFIG, 100))

    assert [pair for pair in pairs if all(growth(read, *pair) > 24 for _ in "12")] == []
