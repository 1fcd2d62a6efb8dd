"""Reads a hook's URL. All of it but the host may be a credential, so no message quotes it."""

import re
from urllib.parse import urlsplit

MAX_LENGTH = 8192
NO_HOST = "an unknown host"

_HOST = re.compile(r"[\w.:-]{1,253}")
# What the paths of common receivers are made of. Any other word may be a token.
_PLAIN_WORDS = re.compile(
    r"(web)?hooks?|github|gh|git|ghprbhook|api|v\d|events?|payloads?|callbacks?|incoming|receiver?"
    r"|handler|integrations?|push|ci|build|deploy|notify|trigger|app|bot|"
)


def host(url: str) -> str:
    """The one part that may be shown."""
    if mistake(url):
        return NO_HOST
    parts = urlsplit(url)
    name = parts.hostname or NO_HOST
    # A bare `/` in a user name or a password makes what comes before it read as the host.
    goes_on = url.count("@") > parts.netloc.count("@")
    cut_short = goes_on and ("@" in parts.netloc or parts.port or "." not in name)
    return NO_HOST if cut_short else name


def mistake(url: str) -> str | None:
    if len(url) > MAX_LENGTH:
        return f"the URL has over {MAX_LENGTH} characters"
    if not url.isprintable() or " " in url or "\\" in url:
        return "the URL holds a space, a backslash or a character that cannot be printed"
    try:
        parts = urlsplit(url)
        # After a password with a bare `/`, the user's name reads as the host, and this raises.
        _ = parts.port
    except ValueError:
        return "the URL's host or port is not valid; percent-encode a user name and a password"
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(parts.hostname or ""):
        return "the URL must begin with https:// or http://, and a host"
    return None


def private_parts(url: str) -> tuple[str, ...]:
    """What an error may not repeat."""
    if mistake(url):
        return (url,)
    parts = urlsplit(url)
    user, port = parts.netloc.rpartition("@")[0], str(parts.port or "")
    return tuple(filter(None, (user, port, parts.path, parts.query, parts.fragment)))


def may_hold_credential(url: str) -> bool:
    """True unless it is a valid URL with only a host, a port and a path of everyday words."""
    if mistake(url):
        return True
    parts = urlsplit(url)
    plain_path = all(map(_PLAIN_WORDS.fullmatch, re.split(r"[/_-]", parts.path)))
    return "@" in parts.netloc or bool(parts.query or parts.fragment) or not plain_path
