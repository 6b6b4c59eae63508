"""Recorded speech."""

import re
from collections.abc import Iterator

from keepsay._sources.files import File
from keepsay._sources.reading import Item

name = "audio"

SIGNATURE = re.compile(
    rb"RIFF....WAVE|FORM....AIF|fLaC[\0\x80]|OggS\0|ID3[\2-\4]|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]|#!AMR|caff\0"
    rb"|\x1a\x45\xdf\xa3|\0\0..ftyp(?:M4[AB]|mp4|iso|3gp|dash|qt)",
    re.S,
)


def recognises(file: File) -> bool:
    return bool(SIGNATURE.match(file.signature))


def read(file: File) -> Iterator[Item]:
    from keepsay._sources.audio import read_audio  # Loaded on first use, since it brings models with it.

    return read_audio(file)
