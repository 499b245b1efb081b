"""The paths that a shell command names, as far as its text tells."""

import glob
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

# Not `shlex`, which refuses a lone quote, as any here-document may hold.
_WORD = re.compile(r"""(?:"[^"\n\0]*+"|'[^'\n\0]*+'|\\[ ()]|[^\s"'`;|&<>()=\0])++""")
_QUOTING = re.compile(r"""["']|\\(?=[ ()])""")
_READ_CHARACTERS, _LONGEST_PATH, _MOST_MATCHES = 20_000, 1000, 100


def paths_in(command: str, cwd: Path) -> Iterator[Path]:
    """A word with a slash counts even if nothing is there, as after the command removed it."""
    words = (_QUOTING.sub("", word) for word in _WORD.findall(command[:_READ_CHARACTERS]))
    for before, word in itertools.pairwise(("", *words)):
        # A quoted word may be a command itself, or a sentence.
        inner = [part for part in word.split() if "/" in part and part != word]
        for name in (each for each in (word, *inner) if len(each) <= _LONGEST_PATH):
            name = os.path.expanduser(os.path.expandvars(name))
            if "/" in name or os.path.lexists(cwd / name):
                yield cwd / name
            if "*" in name.rpartition("/")[0]:
                matches = itertools.islice(glob.iglob(name, root_dir=cwd), _MOST_MATCHES)
                yield from (cwd / match for match in matches)
            if before in ("cd", "pushd") and os.path.isdir(cwd / name):
                cwd /= name
