"""Values that a schema allows, or nearly does, and that storage, headers or arithmetic may not take."""

import json
from functools import reduce

_TEXTS = ["\0", "a\0b", "\ud800", "\r\nx: y", " ", "\u202e%_\\'\"{0}{x}", "../..", "😀" * 190, "ﷺ" * 60, "字" * 70_000]
_BY_FORMAT = {
    "date": ["0001-01-01", "9999-12-31"],
    "date-time": ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2030-01-01T00:00:00"],
    "uuid": ["00000000-0000-0000-0000-000000000000", "00000000-0000-4000-8000-000000000001"],
}
_WHOLE = [0, -1, 2**31, 2**63 - 1, 2**64 - 1, 10**30]
_NESTED = [reduce(lambda inner, _: {"a": inner}, range(depth), 1) for depth in (300, 700)]
_PART = b'--b\r\nContent-Disposition: form-data; name="%b"%b\r\n\r\n%b\r\n--b--\r\n'
_FILE_NAMES = [b"", b"\xff\xfe.txt", b"a\0.txt", b"../..", b"%00.txt", b"a" * 5000, "😀".encode() * 250 + b".txt"]
_PART_HEADERS = [
    b"",
    b"; filename*=nonsense''%ff",
    b"; filename*=utf-16''%00%d8",
    b"; filename*=unicode_escape''\\ud800.txt",
    b'; filename="a.txt"\r\nContent-Type: text/plain; charset=nonsense',
    b"\r\nContent-Type: text/plain; charset=nonsense",
    b'; filename="a.txt"\r\nno colon',
    *(b'; filename="%b"' % name for name in _FILE_NAMES),
]


def resolved(schema, components):
    return components[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def edges(schema, components):
    schema = resolved(schema, components)
    if choices := schema.get("oneOf"):
        return [value for choice in choices for value in edges(choice, components)]
    bounds = [schema[key] for key in ("minimum", "maximum") if key in schema]
    match schema.get("type"):
        case _ if "enum" in schema:
            return schema["enum"]
        case "string":
            return _BY_FORMAT.get(schema.get("format"), [*_TEXTS, "0", "9" * 18, "9" * 30 + ".0"])
        case "integer":
            return bounds + _WHOLE
        case "number":
            return [*bounds, *_WHOLE, 1e308, 5e-324]
        case "boolean":
            return [True, False]
        case "null":
            return [None]
        case "array":
            return [[], *([value] * 2 for value in edges(schema.get("items", {}), components)[:4])]
    return [*_NESTED, *({text: text} for text in _TEXTS[:4]), {"a": 10**30}]


def odd_bodies(field):
    """Each with its content type. `field` names the part of a form that has the file, if the route takes one."""
    if not field:
        bodies = [b"", b"null", b"[]", b"\xff", b'{"a": ' + b"[" * 50_000, b'{"a": 1e999, "version": NaN}']
        return [("application/json", body) for body in bodies] + [("application/x-www-form-urlencoded", b"a=%ff")]
    kind, whole = "multipart/form-data; boundary=b", _PART % (field.encode(), b'; filename="a.txt"', b"text")
    return [
        *((kind, _PART % (field.encode(), headers, b"text")) for headers in _PART_HEADERS),
        *((kind, body) for body in (b"", whole[:30], whole[:-12], whole[:-7] * 2 + whole, whole[:-7] * 2000 + whole)),
        *((other, whole) for other in ("multipart/form-data", kind + "x", kind + "\xe9", "text/plain")),
        ("application/json", json.dumps({field: "a"}).encode()),
    ]
