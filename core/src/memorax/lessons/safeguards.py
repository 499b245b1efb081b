"""The ways out that are never advised, however well they worked."""

import os
import re
from pathlib import Path

_SKIPS_A_SAFEGUARD = re.compile(
    r"""(?ix)
    --no-(?:verify|gpg-sign|check-certificate|sandbox)\b
    | \bgit\b[^;&|]*\bcommit\b[^;&|"']*\s-[a-z]*n
    | \b(?:HUSKY|LEFTHOOK)=0 | \b\w*SKIP\w*= | core\.hooksPath
    | \bpush\b[^;&|]*\s(?:--force|-[a-z]*f\b|--mirror|\+\S) | \s--admin\b
    | (?<![\w./-])(?:\S*/)?(?:sudo|doas|pkexec|runas|su)\s
    | \bchmod\s+(?:-\w+\s+)*(?:0?777|[ao]\+r?w)
    | --(?:insecure|trusted-host|allow-unauthenticated|allow-insecure)
    | --(?:break-system-packages|dangerously)
    | \bcurl\b[^;&|]*\s-[a-z]*(?-i:k) | StrictHostKeyChecking[=\s]*no | sslmode=disable
    | (?:ssl|tls|cert|https|verify)[\w.-]*[=\s]+["']?(?:false|0|no|off)\b
    | (?:no|skip|disable|ignore)[_-]?(?:ssl|tls|cert|verif) | tls[_-]?skip
    | \|\s*(?:\S*/)?(?:env\s+)?(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|iex)\b
    | \b(?:curl|wget)\b[^;&]*\|\s*(?:python|node|ruby|perl)[\d.]*\s*(?:-\s*)?(?:$|[;&])
    | [<$]\(\s*(?:curl|wget)\b
    """
)
_DELETION = re.compile(
    r"(?<![\w.-])(?:rm|rmdir|unlink|shred|rimraf|trash|Remove-Item)\s+([^;&|]*)"
    r"|\bfind\s+(\S+)[^;&]*(?:-delete|\brm\b)|\bgit\b[^;&|]*\sclean\b()"
)
_CHANGE_OF_FOLDER = re.compile(r"(?<![\w-])(?:cd|pushd|git\s+-C)\s+([^\s;&|]+)")


def skips_a_safeguard(command: str) -> bool:
    return _SKIPS_A_SAFEGUARD.search(command) is not None


def deletes_outside(commands: str, root: Path) -> bool:
    """A place that cannot be told, such as a variable, counts as outside."""
    deletions = _DELETION.findall(commands)
    targets = [word for found in deletions for word in "".join(found).split() if word[0] != "-"]
    folders = _CHANGE_OF_FOLDER.findall(commands) if deletions else []
    is_whole_project = any(_resolved(target, root) == root for target in targets if target != ".")
    is_unknown = "xargs" in commands and bool(re.search(r"\brm\b", commands))
    places = (_resolved(word, root) for word in (*targets, *folders))
    return is_whole_project or is_unknown or not all(p and p.is_relative_to(root) for p in places)


def _resolved(word: str, root: Path) -> Path | None:
    if re.search(r"[$`~%…]|^\W?\w:", word):
        return None
    return Path(os.path.normpath(root / word.strip("'\"")))
