"""The refusals that several formats share."""

from domain.errors import Invalid


def damaged() -> Invalid:
    return Invalid("file.damaged", "The file is damaged or incomplete. Open it, save a new copy and upload that.")


def encrypted() -> Invalid:
    return Invalid("file.encrypted", "The file is encrypted. Save a copy without the password and upload that.")


def unsupported(what: str = "This type of file") -> Invalid:
    return Invalid(
        "file.unsupported",
        f"{what} is not supported. Upload a document, a workbook, a presentation, a PDF, a text file or an image.",
    )
