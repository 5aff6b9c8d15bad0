"""Puts a price on the outcome of a call."""

from math import ceil

from msgspec.structs import replace

from domain.models.charges import Charge, Tariff
from domain.models.tokens import USUAL_DENSITY
from domain.thread.events import ModelAnswered


def charged(answer: ModelAnswered, tariff: Tariff | None, *, served: bool = True) -> ModelAnswered:
    """Counts that the provider did not report are estimated. A call that it never took up costs no money."""
    if tariff is None:
        return answer
    usage = answer.usage
    read = usage.input_tokens or tariff.input_estimate
    written = usage.output_tokens or 0
    if answer.error_code or not written:  # a reply that broke off has at most an early count
        texts = [part.text for part in answer.parts] + [call.arguments for call in answer.tool_calls]
        written = max(written, ceil(USUAL_DENSITY * sum(len(text.encode()) for text in texts)))
    cost = tariff.prices.cost(read, written, usage.cached_tokens or 0) if served else 0
    return replace(answer, charge=Charge(tariff.payer, tariff.model_id, tariff.day, read + written, cost))
