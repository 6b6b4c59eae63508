"""Small exports in the shapes that other programs write, and a way to read them without a store."""

import io
import json
import zipfile
from zoneinfo import ZoneInfo

from keepsay._base.entries import Draft
from keepsay._sources.formats import Formats
from keepsay._sources.reading import Options
from keepsay._sources.walk import Tree

OSLO = ZoneInfo("Europe/Oslo")
NOON = 1_772_622_000  # 2026-03-04 12:00 in Oslo


def write(path, content):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return buffer.getvalue()


def tree(path, **options):
    return Tree(path, Options(zone=OSLO, **options))


def read(path, format=None, **options):
    """Every item of a file, or of the one format in a folder or archive."""
    formats, items = Formats(wanted=format), []
    for file in tree(path, **options):
        if format is None or file.path.name[:1].isdigit() or path.is_file():
            items += formats.importers[formats.choose(file, named=True)].read(file)
    return items


def drafts(items):
    return [item for item in items if isinstance(item, Draft)]


def texts(items):
    return [draft.text for draft in drafts(items)]


def clock(draft):
    return draft.at.strftime("%Y-%m-%d %H:%M")


def chatgpt_node(parent, text, role="user", time=NOON, **message):
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": time, "content": content, **message}}


def chatgpt_conversation(key, *said, time=NOON, **fields):
    mapping = {"n0": {"message": None, "parent": None}}
    for number, text in enumerate(said, 1):
        role = "user" if number % 2 else "assistant"
        mapping[f"n{number}"] = chatgpt_node(f"n{number - 1}", text, role, time and time + number)
    return {
        "id": key,
        "title": "A chat",
        "create_time": time,
        "mapping": mapping,
        "current_node": f"n{len(said)}",
        **fields,
    }


def pdf(*pages):
    """A PDF with one line of text on each page. Readers rebuild the missing cross-reference table."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for n, text in enumerate(pages):
        drawing = f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Resources<</Font<</F1 3 0 R>>>>"
        objects += [f"<<{page}/Contents {5 + 2 * n} 0 R>>", f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream"]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()
