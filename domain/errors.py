"""The ways in which Lobster says no. Each has a stable code and a message for a person."""


class Refusal(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class Invalid(Refusal):
    """The input is wrong, whatever the state."""


class TooLarge(Refusal):
    """The input is past a stated limit."""


class Unauthenticated(Refusal):
    """The caller is not known."""


class Forbidden(Refusal):
    """The caller lacks a permission."""


class NotFound(Refusal):
    """It does not exist, or it is someone else's: the two look alike."""

    def __init__(self, noun: str) -> None:
        super().__init__(f"{noun}.not_found", f"There is no such {noun.replace('_', ' ')}.")


class Conflict(Refusal):
    """The present state does not allow it."""


class RateLimited(Refusal):
    def __init__(self, code: str, message: str, retry_after_s: float) -> None:
        super().__init__(code, message)
        self.retry_after_s = retry_after_s


class Unavailable(Refusal):
    """Something that Lobster needs is down or behind. Trying again later may work."""
