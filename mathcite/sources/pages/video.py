"""A lecture's video: each distinct frame, at its fullest, cited by the second at which it came up."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mathcite.sources.documents import Document, Unreadable
from mathcite.sources.draft import FlowDraft
from mathcite.sources.files.tree import Job
from mathcite.sources.pages.pictures import encoded

MAX_FRAMES = 1000
_EVERY = 1.0  # seconds between the frames that are looked at
_SMALL = (320, 180)
_EDGE = 24  # of 255, between neighbouring pixels
_STILL = 0.1  # the share of a frame's strokes that may move while it counts as still
_GONE = 0.15  # the share that must go for it to be another slide
_FEWEST = 30  # pixels of strokes, below which a frame is blank

Strokes = NDArray[np.bool_]


class Frame(NamedTuple):
    seconds: float
    picture: bytes


def _strokes(frame: Any) -> Strokes:
    grey = frame.reformat(*_SMALL, format="gray", interpolation="AREA").to_ndarray().astype(np.int16)
    return (np.abs(np.diff(grey, axis=0))[:, 1:] + np.abs(np.diff(grey, axis=1))[1:]) > _EDGE  # type: ignore[no-any-return]


def _gone(before: Strokes, after: Strokes) -> float:
    return int(np.sum(before & ~after)) / max(1, int(np.sum(before)))


def _samples(path: Path) -> Iterator[tuple[float, Any]]:
    try:
        import av
    except ImportError:
        raise Unreadable("videos need the extra `models` (`make install-models`)") from None
    try:
        # Only these containers: a playlist under a video's name would make FFmpeg open other files.
        with (
            path.open("rb") as file,
            av.open(file, container_options={"format_whitelist": "mov,matroska,webm,avi"}) as video,
        ):
            if not video.streams.video:
                raise Unreadable("it has no pictures in it")
            video.streams.video[0].codec_context.thread_type = "AUTO"
            due, start = 0.0, None
            for frame in video.decode(video=0):
                start = frame.time if start is None else start
                if frame.time is not None and frame.time - start >= due:
                    due = frame.time - start + _EVERY - 0.01
                    yield round(frame.time - start, 2), frame
    except av.FFmpegError, OSError:
        raise Unreadable("it is not a video, or is damaged") from None


def distinct_frames(path: Path) -> Iterator[Frame]:
    """A slide that is uncovered, or a board that is written on, only gains strokes: it is kept as it last was."""
    seen: list[Strokes] = []
    held: tuple[float, Strokes, Any] | None = None
    last: tuple[float, Strokes] | None = None

    def finished() -> Iterator[Frame]:
        if held and all(_gone(held[1], earlier) > _GONE for earlier in seen):
            seen.append(held[1])
            yield Frame(held[0], encoded(held[2].to_image()))

    for seconds, frame in _samples(path):
        strokes = _strokes(frame)
        before, last = last, (seconds, strokes)
        if (
            not before
            or np.sum(strokes) < _FEWEST
            or max(_gone(before[1], strokes), _gone(strokes, before[1])) > _STILL
        ):
            continue
        if held and _gone(held[1], strokes) <= _GONE:
            held = held[0], strokes, frame
        else:
            yield from finished()
            held = before[0], strokes, frame
    yield from finished()


def read(job: Job) -> Iterator[Document]:
    frames = list(islice(distinct_frames(job.path), MAX_FRAMES + 1))
    if len(frames) > MAX_FRAMES:
        raise Unreadable(f"it has more than {MAX_FRAMES:,} distinct frames, so it is not of slides or a board")
    if not frames:
        job.problem("no frame of it stays still for two seconds")
    draft, document = FlowDraft(), Document(job.path.stem, [])
    for frame in job.recogniser.counted(frames, "frames"):
        draft.heading(0, "")
        draft.seconds = frame.seconds
        if job.recogniser.write(partial(Image.open, BytesIO(frame.picture)), draft, job, "it is a video"):
            document.originals[draft.seconds] = frame.picture
    document.passages = draft.passages()
    yield document
