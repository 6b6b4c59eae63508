"""A PDF's text layer, page by page."""

import threading
from collections.abc import Iterator

from keepsay._base.errors import InputError, MissingExtraError
from keepsay._sources.documents.parts import Section, document, paragraphs
from keepsay._sources.files import MB, File
from keepsay._sources.reading import Item, Skipped
from keepsay._sources.times import day_named

name = "pdf"

MAX_PDF_BYTES = 1000 * MB

_PDFIUM = threading.Lock()  # PDFium must not be entered by two threads, even for different files.


def recognises(file: File) -> bool:
    return file.signature.startswith(b"%PDF-")


def read(file: File) -> Iterator[Item]:
    title, pages = _pages(file)
    at = day_named(file.path.stem, file.zone)
    for number, text in enumerate(pages, 1):
        if blocks := paragraphs(text):
            yield from document([Section((), blocks, number)], title=title or file.path.stem, at=at)
        else:
            yield Skipped("page without text: if it is a scan, import it as an image", f"page {number}")


def _pages(file: File) -> tuple[str, list[str]]:
    try:
        import pypdfium2
    except ImportError as error:
        raise MissingExtraError("pdf", "Reading PDF") from error
    if file.size > MAX_PDF_BYTES:
        raise InputError(f"a PDF of over {MAX_PDF_BYTES // MB} MB: split it")
    try:
        with _PDFIUM, pypdfium2.PdfDocument(file.start(file.size)) as pdf:
            pages = []
            for page in pdf:
                # PDFium marks a hyphen that only breaks a line with U+0002.
                pages.append(page.get_textpage().get_text_bounded().replace("\x02", ""))
                page.close()
            return pdf.get_metadata_value("Title").strip(), pages
    except pypdfium2.PdfiumError as error:
        raise InputError(f"a damaged or locked PDF ({error}): save a copy without a password") from error
