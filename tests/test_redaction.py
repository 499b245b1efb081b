import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memorax.redaction.secrets import redact
from tests.support.claude_session import ClaudeSession
from tests.support.secret_lines import lines, shows, with_secrets

# Put together here, so that secret scanners do not take this file for a leak.
PROVIDER_KEY = "sk-" + "proj-Zq81LmN4vT7xWc20RbY5kHd3"
KEY_BODY = "MIIEvQIBADANBgkqhkiGwBAQEFAASCBKcwggSjAgEAAoIBAQC"
PRIVATE_KEY = f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{KEY_BODY}\n-----END RSA {'PRIVATE'} KEY-----"
COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"

SECRETS = [
    ("the key is {} now", PROVIDER_KEY),
    ("密钥是{}，请保存", PROVIDER_KEY),
    ("use {}", "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"),
    ("id {}", "AKIA" + "IOSFODNN7QWERTY1"),
    ("postgres://app:{}@db.internal/shop", "tr0ub4dor"),
    ("redis://:{}@cache:6379", "p@ss!word"),
    ('curl -H "Authorization: Bearer {}"', "opaquetokenvalue"),
    ("sent Bearer {} twice", "a1b2c3d4e5f6a7b8c9d0"),
    ("jwt {}", "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"),
    ("Cookie: {}", "sid=31d4d96e407aad42; lang=en"),
    ("export DB_PASSWORD={}", "correcthorse"),
    ("AWS_SECRET_ACCESS_KEY = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"),
    ("db:\n  password: {}\n  port: 5432", "correcthorse"),
    ('{{"client_secret": "{}"}}', "two words"),
    (r"{{\"apiKey\":\"{}\"}}", "abcdef"),
    ("login --password {} now", "hunter2x"),
    ("https://x.example/cb?access_token={}&a=1", "abcDEF123"),
    ("the password is {}", "Hunter2!x"),
    ("ADMIN_PASSWORD={} make", "SuperSecret"),
    ("DB_PASSWORD_PROD={}", "Xy7&kLm2;pQ9z"),
    ("PASSWORD={}", "Winter(2024)x"),
    ("POSTGRES_PASSWORD: {}", "mysecretpassword"),
    ('password = "{}"', "my-dog-rex"),
    ("<password>{}</password>", "S3cr3tPw9"),
    ("mysql -u root -p{} shop", "S3cr3tPw9"),
    ("curl -u admin:{} localhost", "S3cr3tPw9"),
    ("postgres://app:{}@db/x", "pa/ss9X"),
    ("write to {}.", "someone@example.com"),
    ("card {}", "4111 1111 1111 1111"),
    ("value {}", "Zq81LmN4vT7xWc20RbY5kHd3Pq"),
    ("{}", PRIVATE_KEY),
    ("cut short: {}", PRIVATE_KEY[:60]),
]
HARMLESS = [
    f"fixed in {COMMIT}",
    "request 123e4567-e89b-12d3-a456-426614174000 failed at 1735689600000",
    "token = get_token(user)",
    "connect(password=password, token=self.token)",
    "def login(password: str, token: Optional[str] = None)",
    "API_KEY=${API_KEY} TOKEN=$TOKEN SECRET=<your secret> PASSWORD=changeme",
    "max_tokens=4096 and max_token=4096",
    "token: expired a week ago, so the password is rejected",
    "Authorization: Bearer <token>",
    "clone git@github.com:acme/api.git, bump react@18.2.0, add logo@2x.png",
    "scp to deploy@build.example.com:/srv",
    "sk-learn-compatible-estimators and Http2ServerRequestHandlerV2Factory",
    "http://localhost:8080/a@b",
    "docker run -u 1000:1000 with PASSWORD_FILE=/run/secrets/db and MAX_TOKENS=4096",
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_goes_and_the_words_around_it_stay(template, secret):
    before, _, after = redact(template.format(secret)).partition("[REDACTED:")

    assert before + after.partition("]")[2] == template.format("")
    assert after


@pytest.mark.parametrize("text", HARMLESS)
def test_code_and_identifiers_stay(text):
    assert redact(text) == text


def test_few_secrets_are_kept_however_they_are_written():
    cases = [case for seed in range(10) for case in with_secrets(seed)]

    kept = [text for text, secret in cases if shows(secret, redact(text))]

    assert len(kept) <= 0.01 * len(cases), kept


def test_talk_and_code_about_secrets_stay():
    assert [text for text in lines("harmless.txt") if redact(text) != text] == []


PIECES = [*(template.format(secret) for template, secret in SECRETS), *HARMLESS, "token", "=", '"']
PIECES += [text for text, _ in with_secrets(0)]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)), st.sampled_from(["\n", " ", ""]))
def test_redacting_twice_changes_nothing(pieces, separator):
    once = redact(separator.join(pieces))

    assert redact(once) == once


@pytest.mark.authority("redaction")
def test_f18_no_secret_reaches_any_file_by_any_way_in(fresh):
    secrets = [PROVIDER_KEY, "tr0ub4dor", "b3arerv4lue", KEY_BODY]
    text = (
        f"Deploy {COMMIT} with {PROVIDER_KEY} and postgres://app:tr0ub4dor@db/shop\n"
        f"Authorization: Bearer b3arerv4lue\n{PRIVATE_KEY}\nto the walrus cluster"
    )
    session = ClaudeSession(fresh)
    session.turn(text, f"By the slow path: {text}")
    fresh.settle()
    session.ask(text)
    session.turn(text, f"By the backend: {text}")
    fresh.run("add", f"Added: {text}")
    history = [{"replaced_at": "2026-01-01", "text": text}]
    fresh.import_lines([{"text": f"Imported: {text}", "history": history, "data": {"a": [text]}}])

    shown = json.dumps([fresh.export(), ClaudeSession(fresh).ask("deploy to the walrus cluster")])
    assert len(fresh.search(COMMIT)) == len(fresh.search("walrus")) == 4
    fresh.run("stop")
    written = fresh.everything_written()
    assert "walrus" in written
    assert [secret for secret in secrets if secret in written + shown] == []
