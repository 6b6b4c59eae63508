"""Recordings, transcribed on this machine by faster-whisper. Nobody is told apart, so speech is a document."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsay._entries import Draft
from keepsay._errors import InputError
from keepsay._sources import media
from keepsay._sources.files import File
from keepsay._sources.reading import Item, Options, Skipped
from keepsay._sources.times import moment, time_named

AUDIO = "audio"
DEFAULT_MODEL = "base"
RATE = 16_000
# A recording is decoded in pieces, so that a whole day of it fits in memory.
PIECE_SECONDS = 600
TURN_SECONDS = 60
PAUSE_SECONDS = 3

Samples = NDArray[np.float32]

logger = logging.getLogger("keepsay")


def read_audio(file: File, options: Options) -> Iterator[Item]:
    space = options.space
    assert space, "recordings are read by an import"
    digest = media.digest_of(file)
    # Only the last turn has the bare digest for its ref, so a recording that was interrupted is read again.
    if earlier := media.known(space, AUDIO, digest):
        yield Skipped("forgotten earlier" if earlier.type == "tombstone" else "already in memory")
        return
    media.require("audio", "Reading recordings", "faster_whisper")
    if options.dry_run:
        yield Skipped("a recording, which a dry run does not transcribe")
        return
    import av

    title, last = file.path.stem, None
    try:
        # A playlist must not make the decoder open other files or addresses.
        with file.open() as stream, av.open(stream, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.audio:
                raise InputError("a file without sound")
            model = _model(str(space.runtime.settings.get("whisper") or DEFAULT_MODEL))
            start = _start(file, container, options) or space.now()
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


def _start(file: File, container: Any, options: Options) -> datetime | None:
    """A recorder closes its file when the recording ends."""
    length = timedelta(microseconds=container.duration or 0)
    stated = moment(container.metadata.get("creation_time"), options.zone)
    return time_named(file.path.stem, options.zone, stated or (file.modified and file.modified - length))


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


@lru_cache(maxsize=1)
def _model(name: str) -> Any:
    from faster_whisper import WhisperModel

    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _downloaded(name)
    if not _is_whole(folder):  # Without a tokenizer, the library would fetch one.
        raise InputError(f"{name} is not a CTranslate2 Whisper model with a tokenizer.json: check KEEPSAY_WHISPER")
    try:
        return WhisperModel(str(folder), device="cpu", compute_type="int8")
    except RuntimeError as error:
        raise InputError(f"the speech model {name} cannot be loaded ({error}): check KEEPSAY_WHISPER") from error


def _downloaded(name: str) -> Path:
    """Only a model that is not yet in the hub's cache causes a request."""
    from faster_whisper import download_model

    try:
        if _is_whole(folder := Path(download_model(name, local_files_only=True))):
            return folder
    except ValueError as error:
        raise InputError(f"{name} is neither a folder nor the name of a speech model: check KEEPSAY_WHISPER") from error
    except FileNotFoundError:
        logger.warning("Downloading the speech model %s, once.", name)
    try:
        return Path(download_model(name))
    except Exception as error:  # The hub client raises the errors of whichever HTTP library its version uses.
        advice = "check the network, or set KEEPSAY_WHISPER to a folder that holds it"
        raise InputError(f"the speech model {name} cannot be downloaded ({type(error).__name__}): {advice}") from error


def _is_whole(folder: Path) -> bool:
    return (folder / "model.bin").is_file() and (folder / "tokenizer.json").is_file()
