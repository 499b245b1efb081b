"""One-time links to an extension's pages."""

import attrs

from memorax.operations.services import Services
from memorax.settings.home import read_note


@attrs.frozen
class SignInRequest:
    plugin: str


@attrs.frozen
class SignIn:
    url: str


async def sign_in(services: Services, request: SignInRequest) -> SignIn:
    code = services.visitors.invite(request.plugin)
    return SignIn(f"http://127.0.0.1:{read_note(services.home.port)}/sign-in/{code}")
