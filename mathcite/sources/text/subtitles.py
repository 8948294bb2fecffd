"""Subtitles: what was said, by the second at which it was."""

import html
import re
from collections.abc import Iterator

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from mathcite.sources.documents import Document, Unreadable
from mathcite.sources.draft import FlowDraft
from mathcite.sources.files.opening import read_text
from mathcite.sources.files.tree import Job

_CHARACTERS = 500  # about half a minute of speech, so that a citation's time is near what it quotes
_PAUSE = 4.0  # seconds, after which a new paragraph starts
_LONGEST_SENTENCE = 250  # automatic captions have no full stops
_STYLING = re.compile(r"</?(?:[biuc](?:\.[\w.]+)?|(?:v|font|lang)\b[^<>]*|ruby|rt)>|<\d[\d:.]+>|\{\\an?\d\}|^- (?!\d)")


def read(job: Job) -> Iterator[Document]:
    # YouTube puts a line of one space inside its cues.
    lines = [line.strip() for line in read_text(job.path).lstrip().split("\n") if line != " "]
    try:
        cues = webvtt.WebVTT.from_buffer(lines, "vtt" if lines[0].startswith("WEBVTT") else "srt").captions
    except MalformedFileError, MalformedCaptionError:
        raise Unreadable("it is neither SubRip nor WebVTT") from None
    if lost := sum("-->" in line for line in lines) - len(cues):
        job.problem(f"{lost} of its cues are malformed, and were left out")
    draft, said, ended, length = FlowDraft(delimiters=True), "", 0.0, 0
    for cue in cues:
        draft.seconds = cue.start_time.in_milliseconds() / 1000
        for line in filter(None, (html.unescape(_STYLING.sub("", line)).strip() for line in cue.lines)):
            if line == said and lines[0].startswith("WEBVTT"):  # rolling captions show each line again
                continue
            if draft.seconds - ended > _PAUSE or length > _LONGEST_SENTENCE * (0.5 if said[-1:] in ".?!" else 1):
                draft.paragraph()
                length = 0
            draft.write(line + " ")
            said, length, ended = line, length + len(line), cue.end_time.in_milliseconds() / 1000
    yield Document(job.path.stem, draft.passages(_CHARACTERS))
