"""Reading a repository's remote from its config, and naming it the same in every spelling."""

import functools
import re
from urllib.parse import unquote, urlsplit

_SECTION = re.compile(r'\s*\[\s*([\w.-]+)\s*(?:"((?:[^"\\]|\\.)*)")?\s*\]')
_URL = re.compile(r"(?i)\s*url\s*=(.*)")
_VALUE_PART = re.compile(r'"((?:[^"\\]|\\.)*)"|((?:[^"\\#;]|\\.)+)|[#;].*')
_SCP_STYLE = re.compile(r"(?:[^@/]*@)?([^:/\\]{2,}):(?!//)(.+)")
_CASE_BLIND_HOSTS = ("github.com", "gitlab.com", "bitbucket.org")


@functools.lru_cache(maxsize=256)
def remote_urls(config: str) -> dict[str, str]:
    """Give the URL that each remote fetches from, by its name."""
    urls: dict[str, str] = {}
    section = ""
    for line in re.sub(r"\\\r?\n", "", config).split("\n"):
        if header := _SECTION.match(line):
            section = header[1].lower() + ("" if header[2] is None else f".{header[2]}")
            line = line[header.end() :]
        if section.startswith("remote.") and (url := _URL.match(line)):
            value = "".join(quoted or bare for quoted, bare in _VALUE_PART.findall(url[1]))
            urls.setdefault(section.removeprefix("remote."), re.sub(r"\\(.)", r"\1", value).strip())
    return urls


def main_url(urls: dict[str, str]) -> str:
    return urls.get("origin") or (next(iter(urls.values())) if len(urls) == 1 else "")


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
    return f"{host}/{path.lower() if host in _CASE_BLIND_HOSTS else path}"
