"""Screenshots and photos, from files or from the parts of chat messages."""

import base64
import hashlib
import io
import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import IO, Any

import numpy as np

from keepsay._base.entries import Draft
from keepsay._base.errors import InputError, MissingExtraError, ModelError
from keepsay._models.llm import LLM
from keepsay._runtime.user_store import UserStore
from keepsay._sources import media
from keepsay._sources.files import MB, File, Folder
from keepsay._sources.reading import Caveat, Item, as_dict, as_text
from keepsay._sources.screen import pictures
from keepsay._sources.screen.scene import Scene
from keepsay._sources.screen.tiles import Box, Pixels
from keepsay._sources.screen.windows import Window
from keepsay._sources.times import moment, time_named

IMAGES = "images"
MAX_IMAGE_BYTES = 100 * MB
MAX_PIXELS = 80_000_000
READ_PIXELS = 12_000_000
MAX_IMAGES_A_MESSAGE = 100

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
_PART_TYPES = ("image", "image_url", "input_image")
_UNREAD = "Image"

logger = logging.getLogger("keepsay")


def read_image(file: File) -> Iterator[Item]:
    """Lines that the image before it in its folder also had are left out: they stayed on screen, or scrolled."""
    user_store = file.options.user_store
    assert user_store, "images are read by an import"
    if file.size > MAX_IMAGE_BYTES:
        raise InputError(f"an image of over {MAX_IMAGE_BYTES // MB} MB: save it smaller")
    ref, name = media.digest_of(file), file.path.name
    draft = Draft(type="frame", text=_UNREAD, session=file.folder.name.strip() or None, source=IMAGES, ref=ref)
    if earlier := media.known(user_store, IMAGES, ref):
        yield replace(draft, text=earlier.text or _UNREAD)
        return
    with file.open() as stream:
        pixels, taken = _decoded(stream, file.zone)
    if file.options.dry_run:
        yield draft
        return
    lines, caveat = _read(_scene_of(file.folder), pixels, pictures.vision_model(user_store))
    at = taken or time_named(file.path.stem, file.zone, file.modified)
    yield replace(draft, text="\n".join([name, *lines]), at=at, metadata={"file": name})
    if caveat:
        yield Caveat(caveat)


def read_parts(user_store: UserStore, message: Mapping[str, Any], session: str | None) -> list[Draft]:
    """Frames for the images that a message carries. One that cannot be read never costs a conversation its words."""
    parts = content if isinstance(content := message.get("content"), list | tuple) else ()
    frames = []
    for count, part in enumerate((part for part in map(as_dict, parts) if part.get("type") in _PART_TYPES), 1):
        try:
            if count > MAX_IMAGES_A_MESSAGE:
                raise InputError(f"more than {MAX_IMAGES_A_MESSAGE} images in one message: send them in several")
            frames.append(_part(user_store, _base64_of(part), session))
        except (InputError, MissingExtraError) as error:
            _warn_once(f"An image in a message was left out: {error}")
    return frames


@lru_cache(maxsize=100)
def _warn_once(warning: str) -> None:
    logger.warning("%s", warning)


def _scene_of(folder: Folder) -> Scene:
    """A scene holds an image, so a whole tree of folders keeps only its latest."""
    *_, top = folder.upwards()
    scenes: dict[Folder, Scene] = top.memo.get(IMAGES, {})
    if folder not in scenes:
        scenes = top.memo[IMAGES] = {folder: Scene(frames_remembered=1)}
    return scenes[folder]


def _part(user_store: UserStore, encoded: str, session: str | None) -> Draft:
    if not encoded:
        raise InputError("an image given by its address, which is never fetched: send it as a data URL")
    if len(encoded) > MAX_IMAGE_BYTES * 4 // 3:
        raise InputError(f"an image of over {MAX_IMAGE_BYTES // MB} MB: save it smaller")
    try:
        data = base64.b64decode(encoded)
    except ValueError as error:
        raise InputError("an image that is not in base64: encode it again") from error
    # Chat programs send the whole conversation again at each turn.
    ref = hashlib.sha256(f"{session}\0".encode(errors="replace") + data).hexdigest()[:32]
    if earlier := media.known(user_store, IMAGES, ref):
        return Draft(type="frame", text=earlier.text or _UNREAD, source=IMAGES, ref=ref)
    vision = pictures.vision_model(user_store)
    lines, caveat = _read(Scene(frames_remembered=1), _decoded(io.BytesIO(data), user_store.zone())[0], vision)
    if caveat and vision:
        _warn_once(f"Kept an {caveat}")
    return Draft(type="frame", text="\n".join(["Image in a message", *lines]), source=IMAGES, ref=ref)


def _base64_of(part: Mapping[str, Any]) -> str:
    """As OpenAI's two APIs, Anthropic's and LangChain spell an image."""
    address = part.get("image_url")
    head, _, data = (as_text(as_dict(address).get("url")) or as_text(address)).partition(",")
    if head.startswith("data:") and head.endswith(";base64"):
        return data
    return as_text(as_dict(part.get("source")).get("data")) or as_text(part.get("base64"))


def _read(scene: Scene, pixels: Pixels, vision: LLM | None) -> tuple[list[str], str | None]:
    """The image's lines, and what the user should know about them."""
    height, width, _ = pixels.shape
    # Only images of one size are taken for a series.
    (showing,) = scene.see(pixels, [Window(f"{width}x{height}", "", Box(0, 0, width, height))]).values()
    lines = [line.text for line in showing.new]
    if vision and not showing.has_secret:
        try:
            return [pictures.describe(vision, pictures.shrunk(pixels, pictures.DESCRIBED_SIDE, "JPEG")), *lines], None
        except ModelError as error:
            return lines, f"image without a description: {error}"
    return lines, None if showing.lines else "image without text: name a vision model (KEEPSAY_VISION) to describe it"


def _decoded(stream: IO[bytes], zone: tzinfo) -> tuple[Pixels, datetime | None]:
    """Upright and on white, with the time at which a camera says that it was taken."""
    media.require("screen", "Reading images", "rapidocr", "PIL")
    from PIL import ExifTags, Image, ImageOps

    too_large = f"an image of over {MAX_PIXELS // MB} megapixels: save it smaller"
    try:
        with Image.open(stream, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            details = image.getexif().get_ifd(ExifTags.IFD.Exif)
            clear = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError("a damaged or unsupported image: save it as PNG or JPEG") from error
    if (excess := clear.width * clear.height / READ_PIXELS) > 1:
        clear = ImageOps.scale(clear, excess**-0.5)
    flat = Image.alpha_composite(Image.new("RGBA", clear.size, "white"), clear).convert("RGB")
    taken = as_text(details.get(ExifTags.Base.DateTimeOriginal)).replace(":", "-", 2)
    return np.asarray(flat), moment(taken + as_text(details.get(ExifTags.Base.OffsetTimeOriginal)), zone)
