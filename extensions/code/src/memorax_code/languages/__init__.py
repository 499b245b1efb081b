"""Every module in this folder that has a `LANGUAGES` list adds those languages."""

import functools
import importlib
import pkgutil
import posixpath

from memorax_code.languages.language import Language


@functools.cache
def by_name() -> dict[str, Language]:
    modules = (
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    )
    return {each.name: each for module in modules for each in getattr(module, "LANGUAGES", ())}


@functools.cache
def _by_suffix() -> dict[str, Language]:
    return {suffix: each for each in by_name().values() for suffix in each.suffixes}


def for_path(path: str) -> Language | None:
    return _by_suffix().get(posixpath.splitext(path)[1])
