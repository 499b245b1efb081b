"""Lines with and without a secret. The secrets are made up from a seed, so no file holds one."""

import base64
import random
import re
import string
import uuid
from pathlib import Path

SAMPLES = Path(__file__).parent.parent / "samples"


def lines(name):
    return [line.replace("⏎", "\n") for line in (SAMPLES / name).read_text().splitlines()[1:]]


def with_secrets(seed):
    """Give each line with its secret."""
    chance = random.Random(seed)

    def pick(alphabet, count):
        return "".join(chance.choices(alphabet, k=count))

    def word():
        return "".join(pick("bdgklmnprst", 1) + pick("aeiou", 1) for _ in range(4))

    makers = {
        "word": word,
        "password": lambda: word().title() + pick(string.digits, chance.randint(2, 4)),
        "marked": lambda: word().title() + pick(string.digits, 3) + pick("!#%_", 1) + word(),
        "hex": lambda: pick("0123456789abcdef", chance.choice([32, 40, 64])),
        "mixed": lambda: pick(string.ascii_letters + string.digits, chance.randint(20, 44)),
        "lower": lambda: pick(string.ascii_lowercase + string.digits, 26),
        "uuid": lambda: str(uuid.UUID(int=chance.getrandbits(128), version=4)),
        "base64": lambda: base64.b64encode(chance.randbytes(chance.randint(16, 32))).decode(),
    }
    for line in lines("secrets.txt"):
        kind = re.search(rf"\{{({'|'.join(makers)})\}}", line)
        secret = makers[kind[1]]()
        yield line.replace(kind[0], secret), secret


def shows(secret, text):
    return any(secret[at : at + 8] in text for at in range(len(secret) - 7))
