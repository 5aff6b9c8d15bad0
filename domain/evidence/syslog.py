"""Syslog receivers, which keep checkpoints and the audit trail beyond the reach of Lobster's operators."""

from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta

from domain.addresses import Certificates
from domain.configuration import Configuration, Name
from domain.events import Code

_PRIORITY = 13 * 8 + 6  # the facility "log audit", and the severity "informational"


class SyslogReceiver(Configuration, frozen=True):
    kind = Code("syslog_receiver")
    flagged_fields = ("host", "port", "tls", "ca_certificate")

    name: Name
    host: Annotated[str, Meta(max_length=253, pattern=r"^[A-Za-z0-9._:-]+\Z")]
    port: Annotated[int, Meta(ge=1, le=65535)] = 6514
    tls: bool = True
    ca_certificate: Certificates | None = None
    """In PEM. If given, it is trusted in place of the machine's authorities."""


def syslog_message(at: datetime, subject: str, text: bytes) -> bytes:
    """A message of RFC 5424, after its length, as RFC 5425 and RFC 6587 frame it."""
    message = f"<{_PRIORITY}>1 {at.astimezone(UTC).isoformat()} - lobster - {subject} - ".encode() + text
    return b"%d %b" % (len(message), message)
