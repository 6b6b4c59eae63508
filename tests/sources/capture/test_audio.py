"""Speech from espeak-ng, heard by Whisper's smallest model."""

import shutil
import wave
from datetime import UTC, datetime, timedelta

import av
import pytest

from keepsay import InputError
from keepsay._sources import audio, speech_model
from keepsay._sources.inbox import Inbox
from tests.support.screens import page

FIRST, SECOND = "The meeting about the budget is on Friday morning.", "My name is Peter and I live in London."


@pytest.mark.parametrize("piece_seconds", [audio.PIECE_SECONDS, 8])
def test_a_recording_becomes_timed_events(file_memory, tmp_path, speak, monkeypatch, no_network, piece_seconds):
    monkeypatch.setattr(audio, "PIECE_SECONDS", piece_seconds)
    speech_model.load.cache_clear()
    path = speak(tmp_path / "standup-2026-03-02-0900.wav", FIRST, SECOND)
    assert file_memory.import_files(path, dry_run=True).imported == 0
    assert file_memory.import_files(path).imported == 2
    first, second = file_memory.events(source="audio").items
    assert "friday morning" in first.text.lower()
    assert "london" in second.text.lower()
    assert first.at == datetime(2026, 3, 2, 9, tzinfo=UTC)
    assert timedelta(seconds=8) <= second.at - first.at <= timedelta(seconds=12)
    file_memory.consolidate()
    assert file_memory.search("When is the meeting?")[0].text == first.text
    assert file_memory.core.get("human") == ""

    monkeypatch.delattr(speech_model, "load")
    assert file_memory.import_files(shutil.copy(path, tmp_path / "renamed.wav")).imported == 0


@pytest.mark.parametrize(("suffix", "codec"), [("mp3", "mp3"), ("m4a", "aac"), ("ogg", "libopus")])
def test_what_devices_record_is_decoded(file_memory, tmp_path, speak, suffix, codec):
    path = tmp_path / f"note.{suffix}"
    with av.open(speak(tmp_path / "note.wav", FIRST)) as source, av.open(path, "w") as target:
        stream = target.add_stream(codec, rate=48000, layout="stereo")
        for frame in [*source.decode(audio=0), None]:
            target.mux(stream.encode(frame))
    if suffix == "mp3":  # Cut off in mid-packet.
        path.write_bytes(path.read_bytes()[:-500])
    file_memory.import_files(path)
    assert "friday morning" in file_memory.events().items[0].text.lower()


def test_silence_and_damage_are_reported(file_memory, tmp_path, speak):
    (folder := tmp_path / "in").mkdir()
    with wave.open(str(folder / "silence.wav"), "wb") as silence:
        silence.setparams((1, 2, 16000, 0, "NONE", ""))
        silence.writeframes(bytes(64000))
    (folder / "damaged.wav").write_bytes(b"RIFF\0\0\0\0WAVE and then nothing")
    report = file_memory.import_files(folder)
    assert report.imported == 0
    assert {(note.outcome, note.reason.split(":")[0]) for note in report.notes} == {
        ("skipped", "a recording without speech"),
        ("failed", "a damaged or unsupported recording"),
    }


def test_a_wrong_model_names_its_setting(file_memory, tmp_path, speak, monkeypatch, no_network):
    path = speak(tmp_path / "note.wav", FIRST)
    for name in ("enormous", str(tmp_path), str(tmp_path / "gone")):
        monkeypatch.setenv("KEEPSAY_WHISPER", name)
        with pytest.raises(InputError, match="KEEPSAY_WHISPER"):
            file_memory.import_files(path)


def test_a_watched_folder_takes_files_once_they_are_whole(file_memory, tmp_path, speak):
    (folder := tmp_path / "device" / "today").mkdir(parents=True)
    inbox, sound = Inbox(file_memory._user_store, folder.parent), speak(tmp_path / "note.wav", FIRST).read_bytes()

    def taken():
        return {path.name: getattr(outcome, "imported", "failed") for path, outcome in inbox.take()}

    (folder / "note.wav").write_bytes(sound[:20_000])
    assert taken() == {}
    (folder / "note.wav").write_bytes(sound)
    page("Parking level 3").save(folder / "sign.jpg")
    (folder / "cut.png").write_bytes(b"\x89PNG")
    (folder / "device.txt").write_text("Battery 80%")
    (folder / "next.wav.part").write_bytes(sound[:20_000])
    assert [taken(), taken(), taken()] == [{}, {"cut.png": "failed", "note.wav": 1, "sign.jpg": 1}, {}]
    assert "Parking level 3" in file_memory.search("parking")[0].text
