"""Makes and edits office files. The functions are synchronous and slow, so call them off the event loop.

Each format's libraries are imported when it is first used.
"""

from pathlib import PurePosixPath

from app.content.writing.text import cleaned
from domain.errors import Invalid

MAX_CHARACTERS = 5_000_000
MAX_EDITS = 5000

_UNWRITABLE = frozenset(
    {".doc", ".docm", ".dps", ".et", ".odp", ".ods", ".odt", ".ofd", ".pdf", ".ppt", ".pptx", ".wps", ".xls", ".xlsm"}
    | {".gif", ".jpeg", ".jpg", ".png", ".webp", ".zip"}
)


def render(name: str, content: str) -> bytes:
    """The file that the name's ending calls for. An ending that is no office format gives the text in UTF-8."""
    _check_length(len(content))
    match ending := _ending(name):
        case ".docx":
            from app.content.writing.word.document import write_document

            return write_document(cleaned(content))
        case ".xlsx":
            from app.content.writing.excel.workbook import write_workbook

            return write_workbook(cleaned(content))
        case ".csv":
            from app.content.writing.excel.delimited import write_csv

            return write_csv(cleaned(content))
    if ending in _UNWRITABLE:
        raise Invalid("file.unwritable_type", f"A {ending} file cannot be written. Use .docx, .xlsx, .html or .md.")
    return content.encode(errors="replace")


def render_sections(sections: list[str]) -> bytes:
    """A .docx of several pieces of Markdown, such as messages, which is never refused for what one of them holds."""
    from app.content.writing.word.document import write_sections

    _check_length(sum(map(len, sections)))
    return write_sections(list(map(cleaned, sections)))


def replace_text(name: str, data: bytes, replacements: dict[str, str]) -> tuple[bytes, dict[str, int]]:
    """The file with all replacements made at once, and how often each text was found."""
    from app.content.writing.package import Package
    from app.content.writing.replacer import Replacer

    _check_edits(name, replacements)
    if _ending(name) == ".docx":
        from app.content.writing.word.editing import replace
    else:
        from app.content.writing.excel.replacing import replace

    package, replacer = Package(data), Replacer(replacements)
    replace(package, replacer)
    counts = {old: replacer.counts[cleaned(old)] for old in replacements}
    return package.saved() if any(counts.values()) else data, counts


def fill_cells(name: str, data: bytes, cells: dict[str, str]) -> bytes:
    """Sets cells by address: `B3` or `Sheet!B3` in a workbook, `Table 1!B3` in a document."""
    from app.content.writing.package import Package

    _check_edits(name, cells)
    if _ending(name) == ".docx":
        from app.content.writing.word.editing import fill
    else:
        from app.content.writing.excel.filling import fill

    package = Package(data)
    fill(package, {address: cleaned(text) for address, text in cells.items()})
    return package.saved()


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _check_edits(name: str, edits: dict[str, str]) -> None:
    if _ending(name) not in (".docx", ".xlsx"):
        raise Invalid("file.uneditable_type", "Only .docx and .xlsx files can be edited so. Ask for one of those.")
    if not 1 <= len(edits) <= MAX_EDITS:
        raise Invalid("file.bad_edit", f"Give between 1 and {MAX_EDITS:,} changes at a time.")
    _check_length(sum(len(key) + len(text) for key, text in edits.items()))


def _check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Invalid("file.too_long", f"The text is longer than {MAX_CHARACTERS:,} characters. Split it.")
