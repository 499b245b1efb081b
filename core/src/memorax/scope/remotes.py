"""Read a repository's remote from its config, and name it the same in every spelling."""

import functools
import re
from urllib.parse import unquote, urlsplit

_ITEM = re.compile(
    r'\[(?P<section>[\w.-]+)(?:[ \t]+"(?P<subsection>(?:[^"\\\n]|\\.)*+)")?\]'
    r'|(?P<key>[\w-]+)[ \t]*=(?P<value>(?:"(?:[^"\\\n]|\\[\s\S])*+"?|[^"\\#;\n]|\\[\s\S])*+)'
    r"|\S.*"  # a comment, or anything else up to the end of its line
)
_QUOTE_OR_ESCAPE = re.compile(r'(?s)"|\\(.)')
_ESCAPES = {"\n": "", "n": "\n", "t": "\t", "b": "\b"}
_SCP_STYLE = re.compile(r"(?:[^@/]*@)?([^:/\\]{2,}):(?!//)(.+)")
_CASE_BLIND_HOSTS = ("github.com", "gitlab.com", "bitbucket.org")


@functools.lru_cache(maxsize=256)
def remote_urls(config: str) -> dict[str, str]:
    """Give the URL that each remote fetches from, by its name."""
    urls: dict[str, str] = {}
    section = ""
    for item in _ITEM.finditer(config.replace("\r\n", "\n")):
        if item["section"]:
            section = item["section"].lower()
            if item["subsection"] is not None:
                section += "." + re.sub(r"\\(.)", r"\1", item["subsection"])
        elif section.startswith("remote.") and (item["key"] or "").lower() == "url":
            url = _QUOTE_OR_ESCAPE.sub(lambda m: _ESCAPES.get(m[1], m[1] or ""), item["value"])
            urls.setdefault(section.removeprefix("remote."), url.strip())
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
