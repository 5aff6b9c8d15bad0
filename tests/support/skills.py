"""Skills as people bring them."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile


def manifest(name="review", description="Reviews contracts.", body="Read it twice."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n".encode()


def zip_of(files):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()
