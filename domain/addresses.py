"""The address of a service that an administrator configures."""

from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta

from domain.errors import Invalid

Address = Annotated[
    str,
    Meta(
        max_length=2000, pattern=r"^https?://[^\s/?#@{}]+(/[^?#\x00-\x1f]*)?$", description="With no password or query"
    ),
]


def check_host(address: str | None) -> None:
    try:
        if address is None or ((parts := urlsplit(address)).hostname and parts.port != 0):
            return
    except ValueError:
        pass
    raise Invalid("request.invalid", "The address has no usable host and port.")
