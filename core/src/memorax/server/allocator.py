"""Keep the process near the size of what it holds."""

import contextlib
import ctypes
import os
import sys

_M_ARENA_MAX = -8


def prepare() -> None:
    """Before any thread starts, and before pyarrow is imported."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # With an arena for each thread, glibc keeps the peak of every one.
    _call_glibc("mallopt", _M_ARENA_MAX, 2)


def give_back_memory() -> None:
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):  # musl has neither, nor the need
            getattr(ctypes.CDLL(None), name)(*arguments)
