"""How much one file may hold."""

from domain.errors import TooLarge

MAX_FILE_BYTES = 100 << 20
MAX_UNPACKED_BYTES = 2 << 30
MAX_CHARACTERS = 200_000_000
MAX_PIXELS = 250_000_000
MAX_SCANS = 50


def check_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise TooLarge("file.too_much_text", f"The file holds more than {MAX_CHARACTERS:,} characters. Split it.")


def check_scans(count: int) -> None:
    if count > MAX_SCANS:
        raise TooLarge(
            "file.too_many_scans",
            f"The file has {count} scanned pages, and the limit is {MAX_SCANS}. Split it, or run it through OCR first.",
        )
