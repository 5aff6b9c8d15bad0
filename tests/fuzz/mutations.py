"""Seeded damage to bytes and to JSON. `FUZZ_SCALE` multiplies the number of cases, and `FUZZ_SEED` picks others."""

import json
import os
import random

SCALE, SEED = int(os.environ.get("FUZZ_SCALE", "1")), int(os.environ.get("FUZZ_SEED", "0"))

_BYTES = [b"\0", b"\xff", b"\n", b"\r", b"\n\n", b'"', b"\\ud800", b"[" * 3000, b"9" * 30, b"\xff" * 4, b"data:"]
_VALUES = [
    None,
    True,
    0,
    -1,
    1.5,
    10**30,
    1e308,
    "",
    "x",
    "\0",
    "\ud800",
    "</think>",
    [],
    [None],
    [[]],
    {},
    {"type": 1},
]


def generators(count):
    """One for each case, so that a failing case is the same in every run."""
    return (random.Random(f"{SEED}/{number}") for number in range(count * SCALE))


def damaged_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at, source = rng.randint(0, len(data)), rng.randint(0, len(data))
        new = rng.choice([b"", rng.randbytes(1), rng.choice(_BYTES), data[source : source + 40]])
        data[at : at + rng.choice([0, len(new), len(new), 20])] = new
    return bytes(data)


def damaged_value(rng, value):
    """One part of it is replaced or left out."""
    if not (value and isinstance(value, dict | list)) or rng.random() < 0.1:
        return rng.choice(_VALUES)
    copy, key = value.copy(), rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.15:
        del copy[key]
    else:
        copy[key] = damaged_value(rng, value[key])
    return copy


def damaged_lines(rng, data):
    """A line is repeated or lost, or the JSON in it is damaged but stays JSON."""
    lines = data.split(b"\n")
    at = rng.choice([at for at, line in enumerate(lines) if line.endswith(b"}")])
    before, brace, rest = lines[at].partition(b"{")
    changed = before + json.dumps(damaged_value(rng, json.loads(brace + rest))).encode()
    lines[at : at + 1] = rng.choices([[changed], [], [lines[at], b"", lines[at]]], [8, 1, 1])[0]
    return b"\n".join(lines)


def damaged(rng, data):
    return rng.choice([damaged_bytes, damaged_lines, damaged_lines])(rng, data)
