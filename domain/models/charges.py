"""What a model call costs, and who pays. All of it is in the clear part of events, so it outlasts erasure."""

from datetime import date
from decimal import Decimal
from uuid import UUID

from msgspec import Struct


class Payer(Struct, frozen=True, gc=False, omit_defaults=True):
    user_id: UUID
    department_id: UUID | None = None
    agent_id: UUID | None = None


class Prices(Struct, frozen=True, gc=False, array_like=True, omit_defaults=True):
    """For a million tokens. Cached input without a price of its own costs as much as other input."""

    input: float | None = None
    cached_input: float | None = None
    output: float | None = None

    def cost(self, read: int, written: int, cached: int) -> int:
        """In millionths of the currency."""
        cached = 0 if self.cached_input is None else min(cached, read)
        priced = (read - cached, self.input), (cached, self.cached_input), (written, self.output)
        return round(sum(tokens * Decimal(str(price)) for tokens, price in priced if price))


class Tariff(Struct, frozen=True, gc=False):
    """The terms of one call. They are recorded with it, so that any node can charge it, however it ends."""

    payer: Payer
    model_id: UUID
    day: date
    """In the server's time zone, whose calendar budgets and usage follow."""
    prices: Prices
    input_estimate: int


class Charge(Struct, frozen=True, gc=False):
    payer: Payer
    model_id: UUID
    day: date
    tokens: int
    """What counts against budgets: input and output, as reported or else as estimated."""
    cost: int
    """In millionths of the currency."""
