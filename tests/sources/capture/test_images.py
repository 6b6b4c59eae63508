import base64
import io
import logging
import shutil
from datetime import UTC, datetime

import pytest
from PIL import ExifTags, Image

from keepsay import InputError
from keepsay._sources import media
from keepsay._sources.screen import images, ocr
from keepsay._sources.times import time_named
from tests.support.llm import ScriptedLLM
from tests.support.screens import page


def encoded(*lines):
    page(*lines).save(saved := io.BytesIO(), "PNG")
    return base64.b64encode(saved.getvalue()).decode()


def data_url(*lines):
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded(*lines)}"}}


def texts(memory):
    return [event.text for event in memory.events().items]


def test_a_folder_of_screenshots_is_read_once_and_offline(file_memory, tmp_path, monkeypatch, no_network):
    ocr._engine.cache_clear()
    (folder := tmp_path / "trip").mkdir()
    page("Ferry to Tallinn", "Leaves at 14:30").save(folder / "2026-03-02-0900.png")
    page("Leaves at 14:30", "Cabin 5120").save(folder / "2026-03-02-0901.png")
    assert file_memory.import_files(folder, dry_run=True).imported == 2
    report = file_memory.import_files(folder)
    assert texts(file_memory) == [
        "2026-03-02-0900.png\nFerry to Tallinn\nLeaves at 14:30",
        "2026-03-02-0901.png\nCabin 5120",
    ]
    event = file_memory.events().items[1]
    assert (event.type, event.source, event.at) == ("frame", "images", datetime(2026, 3, 2, 9, 1, tzinfo=UTC))

    monkeypatch.delattr(ocr, "read")
    shutil.copy(folder / "2026-03-02-0900.png", folder / "renamed.png")
    file_memory.forget(event.id)
    assert file_memory.import_files(folder).imported == 0
    assert file_memory.undo_import(report.id) == 1


def test_a_photo_is_turned_upright_and_dated_by_its_camera(file_memory, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    details = exif.get_ifd(ExifTags.IFD.Exif)
    details[ExifTags.Base.DateTimeOriginal], details[ExifTags.Base.OffsetTimeOriginal] = "2025:07:04 18:30:00", "+02:00"
    page("Gate code 7731").rotate(90, expand=True).save(tmp_path / "photo.jpg", exif=exif)
    file_memory.import_files(tmp_path / "photo.jpg")
    (event,) = file_memory.events().items
    assert (event.text.split("\n")[1][:9], event.at) == ("Gate code", datetime(2025, 7, 4, 16, 30, tzinfo=UTC))


def test_odd_images_fail_alone(file_memory, tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1_000_000)
    (folder := tmp_path / "in").mkdir()
    (folder / "cut.png").write_bytes(base64.b64decode(encoded("Hello"))[:200])
    Image.new("1", (2000, 2000)).save(folder / "huge.png")
    Image.new("RGB", (1, 1)).save(folder / "dot.gif")
    Image.new("RGB", (9000, 2)).save(folder / "rule.png")
    clear = Image.new("RGBA", (640, 240))
    clear.putalpha(page("Hello there").convert("L").point(lambda shade: 255 - shade))
    clear.save(folder / "transparent.png")
    report = file_memory.import_files(folder)
    assert sorted(texts(file_memory)) == ["dot.gif", "rule.png", "transparent.png\nHello there"]
    assert {note.reason.split(":")[0]: note.count for note in report.notes} == {
        "a damaged or unsupported image": 1,
        "an image of over 1 megapixels": 1,
        "image without text": 2,
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Screenshot 2024-02-29 at 14.30.12", datetime(2024, 2, 29, 14, 30, tzinfo=UTC)),
        ("IMG_20240229_143012", datetime(2024, 2, 29, 14, 30, tzinfo=UTC)),
        ("Screenshot 2026-01-05 at 11.30.12 PM", datetime(2026, 1, 5, 23, 31, tzinfo=UTC)),
        ("2024-02-29", datetime(2024, 2, 29, tzinfo=UTC)),
        ("holiday", datetime(2026, 1, 5, 23, 31, tzinfo=UTC)),
    ],
)
def test_times_in_names(name, expected):
    assert time_named(name, UTC, datetime(2026, 1, 5, 23, 31, tzinfo=UTC)) == expected


def test_image_parts_become_frames_and_addresses_are_not_fetched(file_memory, no_network):
    block = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": encoded("Seat 14C")}}
    linked = {"type": "image_url", "image_url": {"url": "https://example.invalid/ticket.png"}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "My ticket"}, data_url("Flight to Lima"), linked]},
        {"role": "user", "content": [block], "at": "2026-03-02T09:00"},
    ]
    said, first, second = file_memory.add_many(messages, session="trip")
    assert [said.text, first.text] == ["My ticket", "Image in a message\nFlight to Lima"]
    assert (second.type, second.session, second.at.year, second.text[-8:]) == ("frame", "trip", 2026, "Seat 14C")
    assert file_memory.add_many(messages, session="trip")[1:] == [first, second]


@pytest.mark.parametrize("data", ["AAAA", "A", "é"])
def test_a_bad_image_part_costs_no_words_and_warns_once(file_memory, caplog, data):
    images._warn_once.cache_clear()
    part = {"type": "input_image", "image_url": f"data:image/png;base64,{data}"}
    file_memory.add_many([{"content": ["Hello", part]}, {"content": [part]}])
    assert texts(file_memory) == ["Hello"]
    assert caplog.text.count("was left out") == 1


def test_chat_stores_an_image_and_quotes_it_to_the_model(open_memory):
    memory = open_memory(llm=(llm := ScriptedLLM("Lima.")))
    reply = memory.chat([{"type": "text", "text": "Where to?"}, data_url("Flight to Lima")])
    assert "".join(reply) == "Lima."
    assert llm.requests[0].messages[-1].text.endswith("\n> Flight to Lima")
    stored = memory.events(session=reply.session).items
    assert [event.type for event in stored] == ["frame", "message", "message"]


def test_a_missing_extra_gives_its_command(file_memory, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(media, "find_spec", lambda name: None)
    page("Hello").save(tmp_path / "a.png")
    (tmp_path / "a.wav").write_bytes(b"RIFF\0\0\0\0WAVE")
    for name, package in (("a.png", "rapidocr"), ("a.wav", "faster-whisper")):
        with pytest.raises(InputError, match=f"pip install .*{package}"):
            file_memory.import_files(tmp_path / name)
    with caplog.at_level(logging.WARNING):
        file_memory.add_many([{"content": ["Look", data_url("Hello")]}])
    assert texts(file_memory) == ["Look"]
    assert "keepsay[screen]" in caplog.text
