"""Name a remote the same in every spelling."""

import itertools
import re
from urllib.parse import quote, unquote, urlsplit

from memorax.scope.git_config import Entries
from memorax.scope.ssh_config import real_host

_SCP_STYLE = re.compile(r"(?:[^@/]*@)?([^:/\\]{2,}):(?!//)(.+)")
_CASE_BLIND_HOSTS = ("github.com", "gitlab.com", "bitbucket.org")
_DOORS = {f"{door}.{host}": host for host in _CASE_BLIND_HOSTS for door in ("www", "ssh", "altssh")}


def remote_urls(settings: Entries, key: str = "url") -> list[tuple[str, str]]:
    """Give each remote's name with its URLs."""
    named = ((name.split("."), url) for name, url in settings if name.startswith("remote."))
    return [(".".join(parts[1:-1]), url) for parts, url in named if parts[-1] == key]


def main_url(settings: Entries) -> str:
    urls = dict(reversed(remote_urls(settings)))
    return urls.get("origin") or (next(iter(urls.values())) if len(urls) == 1 else "")


def rewritten(url: str, settings: Entries, key: str = "insteadof") -> str:
    """Apply the longest `url.<base>.insteadOf` that fits."""
    rules = [(n, start) for n, start in settings if n.endswith(f".{key}") and url.startswith(start)]
    if not rules:
        return url
    name, start = max(rules, key=lambda rule: len(rule[1]))
    return name.removeprefix("url.").removesuffix(f".{key}") + url[len(start) :]


def spellings(url: str, settings: Entries, key: str = "insteadof") -> list[str]:
    """Give the remote as it is written, as git rewrites it, and as SSH then reaches it."""
    real = rewritten(url, settings, key)
    names = [normalise(url), normalise(real)]
    if names[1] and (_SCP_STYLE.fullmatch(real) or "ssh" in real.partition("://")[0]):
        host, _, path = names[1].partition("/")
        names.append(normalise(f"ssh://{real_host(host)}/{quote(path)}"))
    return [name for name in dict.fromkeys(names) if name]


def name_of(url: str, settings: Entries) -> str:
    """Give the spelling that teammates have too: no alias, mirror or bare address."""
    names = spellings(url, settings)
    hosts = {name: name.partition("/")[0] for name in names}
    well_known = (name for name in names if hosts[name] in _CASE_BLIND_HOSTS)
    real = (name for name in names if re.search(r"\.[a-z]", hosts[name]))
    return next(itertools.chain(well_known, real, names), "")


def normalise(url: str) -> str:
    """Give `host/path` without credentials, or "" for a URL that names no other machine."""
    if scp := _SCP_STYLE.fullmatch(url):
        host, path = scp[1].lower(), scp[2]
    else:
        try:
            parts = urlsplit(url)
            host, path = parts.hostname or "", unquote(parts.path)
            # An SSH port is one more door to the same server; two web ports are two servers.
            if parts.scheme.endswith(("http", "https")) and parts.port not in (None, 80, 443):
                host = f"{host}:{parts.port}"
        except ValueError:
            return ""
    path = path.strip("/").removesuffix(".git").rstrip("/")
    if not host or not path:
        return ""
    host = _DOORS.get(host, host)
    if host == "ssh.dev.azure.com":
        host, path = "dev.azure.com", re.sub(r"v3/(.+)/", r"\1/_git/", path)
    return f"{host}/{path.lower() if host in _CASE_BLIND_HOSTS else path}"
