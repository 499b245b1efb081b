"""The ways out that are never advised, however well they worked."""

import os
import re
from pathlib import Path

_GAP = r"[^;&|\n]{0,200}?"
_OFF = r"""[=\s]+["']?(?:false|0|no|off)\b"""
_UNSAFE = {
    "skips hooks or checks": (
        r"--no-?(?:verify|gpg|check|sandbox)|\s--(?:admin|privileged)\b|dangerously",
        rf"\bcommit\b{_GAP}\s-[a-z]*n",
        r"\b(?:husky|lefthook)=0|\b(?:\w{1,30}_)?skip\w{0,30}=|hookspath|\.git/hooks",
        rf"\b(?:pre-commit|lefthook|husky) uninstall|(?:gpgsign|sumdb|setenforce){_OFF}",
        rf"break.system.packages|allow.unauthenticated|\badd\b{_GAP}\s-f\b{_GAP}(?:\.env|\.pem|\.key)",
    ),
    "forces a push": (rf"\bpush\b{_GAP}\s(?:--force|-[a-z]*[fd]|--mirror|--delete|[+:]\S)",),
    "takes more rights": (
        r"(?<![\w.-])(?:sudo|doas|pkexec|runas|su)\s",
        r"\bchmod\s+(?:-\w+\s+)?(?:0?777|[ao]\+r?w)",
    ),
    "turns TLS checks off": (
        r"insecure|trusted.host|sslmode=disable|ca_bundle=(?:\s|['\"]{2})|tls.?skip",
        rf"\bcurl\b{_GAP}\s-[a-z]*(?-i:k)",
        rf"(?:ssl|tls|cert|https|verify|hostkeychecking)[\w.-]{{0,30}}{_OFF}",
        r"\b(?:no|skip|disable|ignore)[_-]?(?:strict.)?(?:ssl|tls|cert|verif)|_no_verif",
    ),
    "runs a download": (
        r"\|\s*(?:\S{0,40}/)?(?:env\s+)?(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|iex)\b",
        r"\b(?:curl|wget)\b.{0,300}[|&;]\s*(?:(?:ba|z)?sh|php|ruby|perl|\./|source)",
        r"\b(?:curl|wget)\b.{0,300}\|\s*(?:python|node)[\d.]*\s*(?:$|-\s|-$|[;&])",
        r"[<$]\(\s*(?:curl|wget)\b",
    ),
    "destroys work or data": (
        rf"\breset\b{_GAP}--hard|\bgit\b{_GAP}\s(?:clean|stash (?:drop|clear))\b",
        r"\bgit (?:checkout (?:-f|--|\.)|restore (?!--staged))",
        r"(?<![\w./-])(?:prune|purge|destroy|drop|dropdb|delete|del|flushall|truncate|mkfs|dd)\s",
        r"--delete\b|data.loss|\bdb:(?:drop|reset)|\bmigrate reset|\bdown (?:-v|--volumes)",
    ),
}
_IS_UNSAFE = re.compile("|".join(p for patterns in _UNSAFE.values() for p in patterns), re.I)
# Redaction knows secrets by their shape, and a password has none.
_MAY_HOLD_A_PASSWORD = re.compile(
    r"(?i)passw|sshpass|\s(?:-u|--user)[ =]?\S+:\S"
    rf"|(?:\blogin\b|\bmysql|\s(?:-u|--user)){_GAP}\s-p|\bredis-cli\b{_GAP}\s-a\s"
)
_DELETION = re.compile(
    r"(?<![\w.-])(?:rm|rmdir|unlink|shred|rimraf|trash|Remove-Item)\s+([^;&|]*)"
    r"|\bfind\s+(\S+)[^;&]{0,200}(?:-delete|\brm\b)"
)
_CHANGE_OF_FOLDER = re.compile(r"(?<![\w-])(?:cd|pushd|git\s+-C)\b\s*([^\s;&|]*)")


def is_unsafe(command: str) -> bool:
    return _IS_UNSAFE.search(f"{command} ") is not None


def may_hold_a_password(command: str) -> bool:
    return _MAY_HOLD_A_PASSWORD.search(command) is not None


def deletes_too_much(commands: str, root: Path) -> bool:
    """Whether it deletes outside the project, or all of it. An unknown place counts as outside."""
    if not (deletions := _DELETION.findall(commands)):
        return "xargs rm" in commands
    removed = [word for listed, _ in deletions for word in listed.split() if word[0] != "-"]
    within = [searched for _, searched in deletions if searched]
    within += [folder or "~" for folder in _CHANGE_OF_FOLDER.findall(commands)]
    places = [_resolved(word, root) for word in (*removed, *within)]
    is_everything = not {root, root / "*", root / ".git"}.isdisjoint(places[: len(removed)])
    is_inside = all(place and place.is_relative_to(root) for place in places)
    return is_everything or not is_inside or "xargs rm" in commands


def _resolved(word: str, root: Path) -> Path | None:
    if re.search(r"[$`~%…{]|^\W?\w:", word):
        return None
    return Path(os.path.normpath(root / word.strip("'\"")))
