"""Screenshots and photos."""

import re
from collections.abc import Iterator

from keepsay._sources.files import File
from keepsay._sources.reading import Item

name = "image"

SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0{4}|II\*\0|MM\0\*|....ftypavif", re.S)


def recognises(file: File) -> bool:
    return bool(SIGNATURE.match(file.signature))


def read(file: File) -> Iterator[Item]:
    from keepsay._sources.screen.images import read_image  # Loaded on first use, since it brings models with it.

    return read_image(file)
