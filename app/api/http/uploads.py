"""A form that holds one file."""

import os
from typing import Annotated

from litestar.datastructures import UploadFile
from litestar.enums import RequestEncodingType
from litestar.params import Body
from msgspec import Struct

from app.content.reading import MAX_FILE_BYTES

MAX_FORM_BYTES = MAX_FILE_BYTES + (1 << 20)


class Upload(Struct):
    file: UploadFile

    @property
    def size(self) -> int:
        file = self.file.file
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        return size


UploadForm = Annotated[Upload, Body(media_type=RequestEncodingType.MULTI_PART)]
