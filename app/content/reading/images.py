"""Photos and scans, as a model takes them."""

import io

from PIL import Image, ImageOps, ImageSequence

from app.content.reading.document import Document, Picture, scan_marker
from app.content.reading.limits import MAX_PIXELS, check_scans
from domain.errors import TooLarge

MAX_SIDE = 1568
_MAX_PNG_BYTES = 1 << 20

Image.MAX_IMAGE_PIXELS = None  # `_fitted` has our own limit


def read(media_type: str, data: bytes) -> Document:
    if media_type == "image/heic":
        from pi_heif import register_heif_opener  # type: ignore[import-untyped]

        register_heif_opener()
    image = Image.open(io.BytesIO(data))
    if image.format == "TIFF" and (count := getattr(image, "n_frames", 1)) > 1:
        check_scans(count)
        scans = {number: jpeg(_fitted(page)) for number, page in enumerate(ImageSequence.Iterator(image), 1)}
        text = "\n\n".join(f"[Page {number}]\n{scan_marker(number)}" for number in scans)
        return Document.of(media_type, text, scans=scans)
    fitted = _fitted(image)
    # PNG keeps the small print of a screenshot sharp.
    if image.format in ("PNG", "GIF", "BMP", "TIFF") and len(png := _saved(fitted, "PNG")) <= _MAX_PNG_BYTES:
        return Document.of(media_type, "", Picture("image/png", png))
    return Document.of(media_type, "", jpeg(fitted))


def jpeg(image: Image.Image) -> Picture:
    return Picture("image/jpeg", _saved(image, "JPEG"))


def _fitted(image: Image.Image) -> Image.Image:
    """Upright, small enough, on white, and without metadata such as where it was taken."""
    if image.width * image.height > MAX_PIXELS:
        raise TooLarge("file.too_many_pixels", f"The image has more than {MAX_PIXELS:,} pixels. Scale it down.")
    image.draft(None, (MAX_SIDE, MAX_SIDE))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # converting would clip these values, not scale them
        image = image.convert("I").point(lambda value: value / 256)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image if image.mode == "RGBA" else None)
    return paper


def _saved(image: Image.Image, format: str) -> bytes:
    output = io.BytesIO()
    image.save(output, format, quality=85)
    return output.getvalue()
