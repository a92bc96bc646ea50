"""The lab's logo, as reports print it."""

from io import BytesIO

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile

MAX_MB = 5
MAX_MEGAPIXELS = 25
PRINTED_PIXELS = (900, 300)  # Over 300 to the inch, at the size on the page.


def printable(upload: File) -> ContentFile:
    """Return the picture as a small PNG. It is decoded whole, so a broken file cannot stop a report later."""
    from PIL import Image, ImageOps  # Rarely needed, so not loaded at start-up.

    if upload.size > MAX_MB * 2**20:
        raise ValidationError(f"A logo may have up to {MAX_MB} MB.")
    try:
        with Image.open(upload, formats=["PNG", "JPEG", "WEBP"]) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise ValidationError(f"A logo may have up to {MAX_MEGAPIXELS} million pixels.")
            picture = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ValidationError(f"{upload.name} is no PNG, JPEG or WebP picture, or it is damaged.") from error
    picture.thumbnail(PRINTED_PIXELS)
    picture.save(png := BytesIO(), "PNG", icc_profile=None)
    return ContentFile(png.getvalue(), "logo.png")
