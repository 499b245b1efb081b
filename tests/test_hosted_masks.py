import time

import pytest

from memorax.builtin.hosted import masks


@pytest.mark.parametrize(
    ("around", "value", "kind"),
    [
        ("a {}", "-----BEGIN PGP PRIVATE KEY BLOCK-----\nunclosed", "PRIVATE_KEY"),
        ("Proxy-Authorization: {}\nnext", "Digest abc", "AUTH_TOKEN"),
        ("use Bearer {} here", "abcdefghijklmnop", "AUTH_TOKEN"),
        ("got {} back", "eyJhbGci.eyJzdWIi.c2ln", "AUTH_TOKEN"),
        ("Set-Cookie: {}\r\nnext", "id=1; Path=/", "COOKIE"),
        ("export DB_PASSWORD={}", "plain", "CREDENTIAL"),
        ('{"a": 1, "clientSecret": {}}', '"two words"', "CREDENTIAL"),
        ("Uid=sa;Pwd={};", "plain", "CREDENTIAL"),
        ("run --api-key {} now", "plain", "CREDENTIAL"),
        ("/x?a=1&access_token={}&b=2", "plain", "CREDENTIAL"),
        ("redis://:{}@cache/0", "plain", "CREDENTIAL"),
        ("with {}.", "glpat-abcdefghijkl", "API_KEY"),
        ("发给{}吧", "ada+x@mail.example.org", "EMAIL"),
        ("{}:acme/shop.git", "git@example.com", "EMAIL"),
        ("job_{}", "123e4567-e89b-12d3-a456-426614174000", "OPAQUE_ID"),
        ("at {}.", "2fd4e1c67a2d28fced849ee1bb76e7391b93eb12", "OPAQUE_ID"),
        ("id {}", "aB3dE5fG7hJ9kL2mN4pQ6rS8", "OPAQUE_ID"),
        ("call {}.", "(202) 555-0143", "LONG_NUMBER"),
        ("on 2026-03-04 {}", "123456789", "LONG_NUMBER"),
    ],
)
def test_each_kind_is_masked_once(around, value, kind):
    expected = around.replace("{}", f"[REDACTED:{kind}]")
    assert masks.masked(around.replace("{}", value)) == expected == masks.masked(expected)


@pytest.mark.parametrize(
    "text",
    [
        "TOKEN=$TOKEN; pwd=${PWD}; secret: {{ vault.secret }}",
        "{token: string, password: null, api_key: <your key>}",
        "at 2026-03-04 12:30:00 it was 3.14159265358, on port 12345678",
        "commit 2fd4e1c of AbstractSingletonProxyFactoryBean2 needs react@18.2.0",
    ],
)
def test_stand_ins_dates_and_names_stay(text):
    assert masks.masked(text) == text


def test_a_cut_leaves_no_half_of_a_word_or_character():
    assert masks.cut("mail ada@example.org", 14) == "mail "
    assert masks.cut("好😀😀", 4) == "好😀"


@pytest.mark.parametrize(
    "unit",
    [
        *("a", "1", " ", "\n", "1 ", "1.", "a.", "a@", ".--", "eyJ-", "?a", "://a:", "token"),
        *(",pwd=<", ",pwd={{", ',pwd="', "cookie ", "-----BEGIN PRIVATE KEY-----", "api key "),
    ],
)
def test_a_long_repetitive_text_takes_linear_time(unit):
    began = time.process_time()
    masks.is_meaningful(masks.masked("x@" + unit * (200_000 // len(unit))))
    assert time.process_time() - began < 3
