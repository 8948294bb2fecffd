"""A file fetched from an address that the user named."""

import mimetypes
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

from tqdm import tqdm

from mathcite.errors import MathciteError
from mathcite.sources.documents import Document
from mathcite.sources.files.archives import ARCHIVES
from mathcite.sources.files.folders import Complain, Source, SourceFile, open_source
from mathcite.sources.files.formats import format_of
from mathcite.sources.files.opening import MAX_TEXT_BYTES

MAX_DOWNLOAD_BYTES = 8 * 2**30
_TRIES, _SECONDS = 3, 30
_WORTH_RETRYING = (429, 500, 502, 503, 504)
_ENDINGS = {"application/xml": ".xml", "text/markdown": ".md", "text/x-tex": ".tex", "application/x-tex": ".tex"}


def is_address(name: object) -> bool:
    return isinstance(name, str) and re.match("https?://", name, re.IGNORECASE) is not None


def public(address: str) -> str:
    """Without a password or a fragment, neither of which belongs in a citation."""
    return re.sub(r"(?<=//)[^/?#]*@", "", address.partition("#")[0], count=1).replace(" ", "%20")


def host_of(address: str) -> str:
    return re.split("[/:?]", public(address).partition("//")[2])[0] or "web"


def fetch(address: str, folder: Path, progress: bool = False) -> Path:
    """The file, under a name whose ending says what it is."""
    import httpx

    for attempt in range(1, _TRIES + 1):
        try:
            return _fetch_once(address, folder, progress)
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            reason, may_pass = f"the server answered {status} {error.response.reason_phrase}", status in _WORTH_RETRYING
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            reason = str(error) or type(error).__name__
            may_pass = isinstance(error, httpx.ReadError | httpx.ReadTimeout | httpx.RemoteProtocolError)
        if not may_pass or attempt == _TRIES:
            break
        time.sleep(attempt / 2)
    raise MathciteError(f"{public(address)}: it can't be fetched ({reason})")


def _fetch_once(address: str, folder: Path, progress: bool) -> Path:
    import httpx

    headers = {"User-Agent": "mathcite (a personal mathematics library)"}  # Wikipedia refuses a library's own
    with httpx.stream("GET", address, headers=headers, follow_redirects=True, timeout=_SECONDS) as response:
        response.raise_for_status()
        kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        names = [PurePosixPath(unquote(urlsplit(str(url)).path)).name for url in (address, response.url)]
        known = [name for name in names if format_of(name) or name.lower().endswith(ARCHIVES)]
        if known and (kind != "text/html" or format_of(known[0]) == "markup.html"):
            name = known[0]
        else:
            name = (names[0] or host_of(address)) + (_ENDINGS.get(kind) or mimetypes.guess_extension(kind) or "")
        path = folder / re.sub(r"^\.|\x00", "_", name[-100:])
        limit = MAX_TEXT_BYTES if kind == "text/html" else MAX_DOWNLOAD_BYTES
        size = int(response.headers.get("content-length") or 0)
        bar = tqdm(
            total=size or None, desc="Fetching", unit="B", unit_scale=True, disable=not progress, delay=1, leave=False
        )
        with path.open("wb") as file, bar:
            for chunk in response.iter_bytes():
                if max(size, file.tell() + len(chunk)) > limit:
                    raise ValueError(f"it is larger than {limit >> 20:,} MiB")
                bar.update(file.write(chunk))
        if kind.startswith("text/") and (charset := response.charset_encoding) and charset.lower() != "utf-8":
            # The header outranks what the page says of itself, and so does a byte-order mark.
            path.write_text(path.read_bytes().decode(response.encoding or charset), encoding="utf-8-sig")
    with path.open("rb") as file:  # arXiv's names have no ending, and not every server says what it sends
        is_unnamed_pdf = file.read(5) == b"%PDF-" and path.suffix.lower() != ".pdf"
    return path.rename(f"{path}.pdf") if is_unnamed_pdf else path


@contextmanager
def open_address(
    address: str, complain: Complain, *, pictures: bool = False, progress: bool = False
) -> Iterator[Source]:
    cited = public(address)

    def publish(file: SourceFile, document: Document) -> None:
        if file.name == cited and document.record_id is None:
            document.url = cited

    with TemporaryDirectory() as scratch:
        path = fetch(address, Path(scratch).resolve(), progress)
        with open_source(path, complain, pictures=pictures, cited_as=cited) as source:
            yield source._replace(publish=publish)
