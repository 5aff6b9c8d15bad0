"""Keeps a fuzzed server from contacting anything but the test's own stand-in."""

import os
import re
import socket
from urllib.parse import urlsplit

from tests.fuzz.edges import resolved

ISOLATED = bool(os.environ.get("FUZZ_ISOLATED"))
"""In a network namespace of its own, the operations that take an address are fuzzed too."""
assert not ISOLATED or [name for _, name in socket.if_nameindex()] == ["lo"], "FUZZ_ISOLATED needs `unshare --net`"

_PATHS = re.compile(
    r"/admin/((embedding-)?models|mcp-servers|directories|\w+-providers|document-system|web-search|syslog|configuration)"
    r"|/oa/account|/sync$|/ag-ui/"
)
FIELD = re.compile(r"(^|_)(urls?|uri|hosts?|port|address|issuer|endpoint|proxy|command)$")


def takes_address(method, path, operation, components):
    fields = [*_fields_in(operation.get("requestBody"), components, set())]
    fields += [parameter["name"] for parameter in operation.get("parameters", ())]
    return bool((method != "GET" and _PATHS.search(path)) or any(map(FIELD.search, fields)))


def confined(body, fields, path, stand_in):
    """The body with the stand-in's address in each of its fields that takes one, so that no default applies either."""
    if not isinstance(body, dict):
        return body
    url = stand_in.replace("http", "ldap").removesuffix("/v1") if "/directories" in path else stand_in
    own = {"host": "127.0.0.1", "port": urlsplit(url).port, "command": None, "public_url": None}
    return body | {name: own.get(name, url) for name in fields if FIELD.search(name)}


def _fields_in(schema, components, seen):
    if isinstance(schema, list):
        for one in schema:
            yield from _fields_in(one, components, seen)
    elif isinstance(schema, dict):
        yield from schema.get("properties", ())
        if isinstance(reference := schema.get("$ref"), str) and reference not in seen:
            seen.add(reference)
            yield from _fields_in(resolved(schema, components), components, seen)
        yield from _fields_in(list(schema.values()), components, seen)
