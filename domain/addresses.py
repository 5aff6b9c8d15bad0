"""What it takes to reach a service that an administrator configures: its address, key, headers and authorities."""

from collections.abc import Iterable
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta

Address = Annotated[
    str,
    Meta(
        max_length=2000, pattern=r"^https?://[^\s/?#@{}]+(/[^?#\x00-\x1f]*)?$", description="With no password or query"
    ),
]
ApiKey = Annotated[str, Meta(max_length=8000, pattern=r"^\s*[!-~]*\s*$")]
# A secret is one string, and the second form is its mask.
HeaderLines = Annotated[str, Meta(max_length=16_000, pattern=r"^(\s*[A-Za-z0-9_-]+:[ -~]*(\r?\n|$))*\s*$|^\*+$")]
Certificates = Annotated[str, Meta(max_length=100_000, pattern="-----BEGIN CERTIFICATE-----")]


def is_address(text: str, schemes: tuple[str, ...] = ("https", "http")) -> bool:
    """Whether it names a host and a port to connect to, and no account."""
    try:
        url = urlsplit(text)
        has_host = bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return has_host and url.scheme in schemes and text.isprintable() and not {"@", " "} & set(url.netloc)


def header_fields(lines: Iterable[str]) -> dict[str, str]:
    """Reads lines of the form `Name: value`. Names come in lower case, and of two alike the later wins."""
    fields = (line.partition(":") for line in lines)
    return {name.strip().lower(): value.strip() for name, colon, value in fields if colon}
