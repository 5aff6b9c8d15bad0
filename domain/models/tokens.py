"""How much fits in a model's window, estimated without a tokenizer. Sizes are in bytes of UTF-8."""

from domain.models.profiles import Model

PICTURE_BYTES = 4500
USUAL_DENSITY = 1 / 3
"""Tokens for each byte, until a provider has reported usage: about right for Chinese, and safe for English."""
_UNKNOWN_BUDGET = 16_000
_USUAL_OUTPUT = 4096
_MARGIN = 0.08


def density(input_tokens: int, weight: int) -> float:
    """Bounded, since a server that truncates, or leaves out cached tokens, reports too few."""
    return min(1.0, max(0.2, input_tokens / weight))


def budget(model: Model, density: float = USUAL_DENSITY) -> int:
    """The most bytes that a request should have: the window, less the output and a margin."""
    if (window := model.context_window) is None:
        return int(_UNKNOWN_BUDGET / density)
    output = min(model.max_output_tokens or min(_USUAL_OUTPUT, window // 4), window // 2)
    return int((window * (1 - _MARGIN) - output) / density)


def head_of(text: str, max_bytes: int) -> str:
    return text[:max_bytes].encode()[:max_bytes].decode(errors="ignore")


def clipped(text: str, max_bytes: int, ref: int | None = None) -> str:
    """Keeps the head (70%) and the tail. With `ref`, says how to read what is between."""
    if len(text) <= max_bytes and len(text.encode()) <= max_bytes:
        return text
    head, tail_bytes = head_of(text, max_bytes * 7 // 10), max(1, max_bytes * 3 // 10)
    tail = text[-tail_bytes:].encode()[-tail_bytes:].decode(errors="ignore")
    pointer = f": read_tool_result(ref={ref}, offset={len(head)}) has them" if ref else ""
    return f"{head}\n[… {len(text) - len(head) - len(tail)} characters left out{pointer} …]\n{tail}"
