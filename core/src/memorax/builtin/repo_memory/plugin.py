"""The hooks of Repo Memory."""

from collections.abc import Iterator

from memorax import sdk
from memorax.builtin.repo_memory import pages
from memorax.builtin.repo_memory.settings import Settings


@sdk.hookimpl
def memorax_settings() -> type:
    return Settings


@sdk.hookimpl
def memorax_commands() -> Iterator[sdk.Command]:
    yield sdk.Command(
        name="repo-memory",
        target="memorax.builtin.repo_memory.commands:repo_memory",
        section="Know the code",
    )


@sdk.hookimpl
def memorax_documents(host: sdk.Host) -> Iterator[sdk.Document]:
    bundle = host.project.root / pages.BUNDLE
    for name in pages.page_names(bundle):
        page = pages.read_page(bundle / name)
        is_scratch = name.startswith("_")
        if page.body and not is_scratch and page.field("resource_count") != "0":
            yield sdk.Document(kind="page", path=f"{pages.BUNDLE}/{name}", text=page.body)
