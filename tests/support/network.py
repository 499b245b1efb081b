"""Seeing every address that some processes try to reach, from Python or from native code.

A seccomp filter has the kernel stop each such system call and ask us. It needs no privilege and
no program, and children inherit it. Linux only.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import platform
import select
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

# seccomp, then connect, sendto, sendmsg and sendmmsg.
_CALLS = {"x86_64": (317, 42, 44, 46, 307), "aarch64": (277, 203, 206, 211, 269)}
_NO_NEW_PRIVILEGES, _SET_FILTER, _NEW_LISTENER = 38, 1, 8
_LOAD, _JUMP_IF_EQUAL, _RETURN, _ALLOW, _ASK = 0x20, 0x15, 0x06, 0x7FFF0000, 0x7FC00000
_RECEIVE, _ANSWER, _CONTINUE = 0xC0502100, 0xC0182101, 1


def _filter_this_thread():
    seccomp, *watched = _CALLS[platform.machine()]
    steps = [(_LOAD, 0, 0, 0)]
    steps += [(_JUMP_IF_EQUAL, len(watched) - n, 0, call) for n, call in enumerate(watched)]
    steps += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _ASK)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    listener = libc.syscall(seccomp, _SET_FILTER, _NEW_LISTENER, program)
    assert listener >= 0, f"no seccomp filter: {os.strerror(ctypes.get_errno())}"
    return listener


def _destination(pid, call, args):
    _, connect, sendto, *_ = _CALLS[platform.machine()]
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        pointer = args[4] if call == sendto else args[1]
        if call not in (connect, sendto):
            [pointer] = struct.unpack("P", os.pread(memory.fileno(), 8, pointer))
        if not pointer:
            return None
        address = os.pread(memory.fileno(), 24, pointer)
    [family], port = struct.unpack_from("H", address), int.from_bytes(address[2:4])
    host = {socket.AF_INET: address[4:8], socket.AF_INET6: address[8:24]}.get(family)
    return host and (socket.inet_ntop(family, host), port)


def destinations_of(work, is_allowed):
    """Run `work`, and give each host and port that it or its children tried. Others are refused."""
    tried = set()
    with ThreadPoolExecutor(1) as thread:
        listener = thread.submit(_filter_this_thread).result()
        working = thread.submit(work)
        try:
            while not working.done():
                if not select.select([listener], [], [], 0.05)[0]:
                    continue
                question = bytearray(80)
                with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # it has ended
                    fcntl.ioctl(listener, _RECEIVE, question)
                    number, pid, _, call, _, _, *args = struct.unpack("QIIiIQ6Q", question)
                    verdict = (0, _CONTINUE)
                    if destination := _destination(pid, call, args):
                        tried.add(destination)
                        verdict = verdict if is_allowed(destination) else (-errno.ENETUNREACH, 0)
                    fcntl.ioctl(listener, _ANSWER, struct.pack("QqiI", number, 0, *verdict))
        finally:
            os.close(listener)
        working.result()
    return tried
