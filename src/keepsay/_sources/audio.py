"""Recordings, transcribed on this machine by faster-whisper. Nobody is told apart, so speech is a document."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._sources import media, speech_model
from keepsay._sources.files import File
from keepsay._sources.reading import Item, Skipped
from keepsay._sources.times import moment, time_named

AUDIO = "audio"
RATE = 16_000
# A recording is decoded in pieces, so that a whole day of it fits in memory.
PIECE_SECONDS = 600
TURN_SECONDS = 60
PAUSE_SECONDS = 3

Samples = NDArray[np.float32]


def read_audio(file: File) -> Iterator[Item]:
    user_store = file.options.user_store
    assert user_store, "recordings are read by an import"
    digest = media.digest_of(file)
    # Only the last turn has the bare digest for its ref, so a recording that was interrupted is read again.
    if earlier := media.known(user_store, AUDIO, digest):
        yield Skipped("forgotten earlier" if earlier.type == "tombstone" else "already in memory")
        return
    media.require("audio", "Reading recordings", "faster_whisper")
    if file.options.dry_run:
        yield Skipped("a recording, which a dry run does not transcribe")
        return
    import av

    title, last = file.path.stem, None
    try:
        # A playlist must not make the decoder open other files or addresses.
        with file.open() as stream, av.open(stream, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.audio:
                raise InputError("a file without sound")
            model = speech_model.load(str(user_store.runtime.settings.get("whisper") or speech_model.DEFAULT))
            start = _start(file, container) or user_store.now()
            for seconds, text in _turns(_words(model, _pieces(container))):
                yield from [last] if last else []
                last = Draft(
                    type="document",
                    text=text,
                    at=start + timedelta(seconds=seconds),
                    session=title,
                    source=AUDIO,
                    ref=f"{digest}-{seconds}",
                    metadata={"title": title, "seconds": seconds},
                )
    except av.FFmpegError as error:
        yield from [last] if last else []
        raise InputError("a damaged or unsupported recording: save it as WAV, FLAC or MP3") from error
    yield replace(last, ref=digest) if last else Skipped("a recording without speech")


def _start(file: File, container: Any) -> datetime | None:
    """A recorder closes its file when the recording ends."""
    length = timedelta(microseconds=container.duration or 0)
    stated = moment(container.metadata.get("creation_time"), file.zone)
    return time_named(file.path.stem, file.zone, stated or (file.modified and file.modified - length))


def _decoded(container: Any) -> Iterator[Samples]:
    import av

    # Joined files change their rate or channels midway.
    resampler = cache(lambda *setup: av.AudioResampler(format="flt", layout="mono", rate=RATE))
    for packet in container.demux(audio=0):
        with suppress(av.InvalidDataError):  # A recorder that lost power leaves a broken packet.
            for frame in packet.decode():
                frame.pts = None  # Recorders' own timestamps jump.
                for each in resampler(frame.format.name, frame.layout.name, frame.rate).resample(frame):
                    yield np.asarray(each.to_ndarray()[0], np.float32)


def _pieces(container: Any) -> Iterator[Samples]:
    held: list[Samples] = []
    count = 0
    for samples in _decoded(container):
        held.append(samples)
        count += len(samples)
        if count >= PIECE_SECONDS * RATE:
            piece, rest = _cut_at_a_pause(np.concatenate(held))
            held, count = [rest], len(rest)
            yield piece
    if count:
        yield np.concatenate(held)


def _cut_at_a_pause(samples: Samples) -> tuple[Samples, Samples]:
    """At the quietest quarter of a second in the last five, so that no word is split."""
    step = RATE // 4
    loudness = np.abs(samples[-20 * step :]).reshape(20, step).sum(axis=1)
    cut = len(samples) - (20 - int(loudness.argmin())) * step + step // 2
    return samples[:cut], samples[cut:]


def _words(model: Any, pieces: Iterable[Samples]) -> Iterator[tuple[float, float, str]]:
    """Each with its start and end, and the space before it."""
    offset = 0.0
    for piece in pieces:
        # Whisper invents words in silence, and repeats itself when it is led by its own text.
        segments, _ = model.transcribe(piece, vad_filter=True, condition_on_previous_text=False, word_timestamps=True)
        yield from ((offset + it.start, offset + it.end, it.word) for segment in segments for it in segment.words)
        offset += len(piece) / RATE


def _turns(words: Iterable[tuple[float, float, str]]) -> Iterator[tuple[int, str]]:
    """Speech up to a pause, or to a sentence's end after a minute, with the second at which it starts."""
    began = ended = 0.0
    said = ""
    for start, end, word in words:
        longest = TURN_SECONDS * (1 if said.endswith((".", "?", "!", "。")) else 2)
        if said and (start - ended >= PAUSE_SECONDS or start - began >= longest):
            yield int(began), said
            said = ""
        began, ended, said = began if said else start, end, (said + word).lstrip()
    if said:
        yield int(began), said
