"""A picture of a slide or a board. Its name may say when in the lecture it was taken, or which slide it is."""

import io
import re
import warnings
from collections.abc import Iterator

from PIL import Image, ImageOps

from mathcite.sources.documents import Document, Kind, Unreadable
from mathcite.sources.draft import FlowDraft
from mathcite.sources.files.opening import read_bytes
from mathcite.sources.files.tree import Job
from mathcite.sources.leads import Lead

MAX_PIXELS = 120_000_000
_KEPT_SIZE = (2048, 2048)
# 00-12-30, 1h12m30s, 12m30s or 750s. After a date, it would be the time of day.
_TIME = re.compile(
    r"(?<!\d)(?:(?P<h>\d\d?)[-:._](?P<m>[0-5]\d)[-:._](?P<s>[0-5]\d)"
    r"|(?:(?P<hours>\d\d?)h)?(?:(?P<minutes>\d{1,3})m)?(?P<seconds>\d{1,5})s)(?![a-z\d]|[-:._]\d\d(?!\d))"
)
_DATE = re.compile(r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d")


def seconds_in(name: str) -> float | None:
    found = None if _DATE.search(name) else _TIME.search(name.lower())
    if not found:
        return None
    hours, minutes, seconds = (
        int(found[short] or found[long] or 0) for short, long in (("h", "hours"), ("m", "minutes"), ("s", "seconds"))
    )
    return 3600.0 * hours + 60 * minutes + seconds


def opened(data: bytes, size: tuple[int, int] = _KEPT_SIZE) -> Image.Image:
    """Upright, on white, and no larger than the model can use."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture: Image.Image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "BMP", "TIFF"))
        if picture.width * picture.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if getattr(picture, "n_frames", 1) > 1 and picture.format == "TIFF":
            raise Unreadable("it has several pages; save it as a PDF")
        if picture.mode in ("1", "P"):  # these are reduced by leaving rows out, and thin lines with them
            picture = picture.convert("L" if picture.mode == "1" else "RGBA")
        picture.thumbnail(size)
        picture = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise Unreadable(f"it has more than {MAX_PIXELS:,} pixels") from None
    except OSError, ValueError, SyntaxError:
        raise Unreadable("it is not a picture, or is damaged") from None
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def encoded(picture: Image.Image, form: str = "WEBP") -> bytes:
    picture.save(data := io.BytesIO(), form)
    return data.getvalue()


def as_png(original: bytes, page: int | None) -> bytes:
    from mathcite.sources.pages.pdf import page_picture

    return encoded(page_picture(original, page) if page else opened(original), "PNG")


def read(job: Job) -> Iterator[Document]:
    picture, draft = opened(read_bytes(job.path)), FlowDraft()
    draft.seconds = seconds_in(job.path.stem)
    if slide := re.search(r"slide\D?0*(\d{1,4})", job.path.stem, re.IGNORECASE):
        draft.heading(0, "", Lead(Kind.TEXT, number=f"Slide {slide[1]}"))
    if job.recogniser.write(lambda: picture, draft, job, "it is a picture"):
        yield Document(job.path.stem, draft.passages(), originals={draft.seconds: encoded(picture)})
