"""A client's profiles: the folders of settings that variables in the environment lead it to."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from memorax import sdk

_NOT_A_CLIENTS = ("HOME", "USERPROFILE", "PWD", "OLDPWD", "MEMORAX_HOME")


def profile_of(edits: Iterable[sdk.Edit]) -> dict[str, str]:
    """Give the variables that name one of the edited files, or a folder above one."""
    places = {
        place for edit in edits for place in (edit.path.absolute(), *edit.path.absolute().parents)
    }
    named = {name: os.path.abspath(os.path.expanduser(v)) for name, v in os.environ.items() if v}
    return {
        name: path
        for name, path in named.items()
        if Path(path) in places and name not in _NOT_A_CLIENTS
    }


@contextlib.contextmanager
def in_profile(profile: Mapping[str, str], present: Mapping[str, str]) -> Iterator[None]:
    """Plugins read the environment, so the process takes on that of the earlier setup."""
    before = dict(os.environ)
    for name in present:
        del os.environ[name]
    os.environ.update(profile)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
