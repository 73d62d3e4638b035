"""What is filled in on a form, or typed on a page. Neither is part of the page's own text."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pypdfium2
from pypdfium2 import raw

from readspan.formats.pdf.page_words import PageText, Word

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_LINE_HEIGHT = 14


def with_fields(words: list[Word], page: pypdfium2.PdfPage, text: PageText) -> list[Word]:
    """Insert each field's value among the words: beside the nearest on its line, or below."""
    for value in _values(page, text):
        middle = (value.bottom + value.top) / 2
        beside = [at for at, word in enumerate(words) if word.bottom - 3 < middle < word.top + 3]
        left = [at for at in beside if words[at].left < value.left]
        if beside:
            at = min(left or beside, key=lambda at: abs(words[at].left - value.left))
            value.bottom, value.top = words[at].bottom, words[at].top
            if left and words[at].text.endswith(":"):  # However far off, it is that label's.
                value.left = words[at].right + 2
            words.insert(at + bool(left), value)
            continue
        above = [at for at, w in enumerate(words) if w.bottom > middle and w.left < value.right]
        at = min(above, key=lambda at: (round(words[at].bottom), -words[at].left), default=-1)
        words.insert(at + 1, value)
    return words


def _values(page: pypdfium2.PdfPage, text: PageText) -> Iterator[Word]:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        note, place = raw.FPDFPage_GetAnnot(page, at), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(note, place)
        shown = "" if raw.FPDFAnnot_GetFlags(note) & _UNSEEN else _shown(note, page.pdf.formenv)
        raw.FPDFPage_CloseAnnot(note)
        if shown := " ".join(shown.split()):
            box = place.left, place.bottom, place.right, place.top
            left, bottom, right, top = text.turned(box)
            yield Word(shown, left, max(bottom, top - 2 * _LINE_HEIGHT), right, top)


def _shown(note: Any, form: Any) -> str:
    kind = raw.FPDFAnnot_GetSubtype(note)
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(partial(raw.FPDFAnnot_GetStringValue, note, b"Contents"))
    if kind != raw.FPDF_ANNOT_WIDGET or not form:
        return ""
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind in _BOXES:
        return "☒" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
    if kind not in _TYPED or raw.FPDFAnnot_GetFormFieldFlags(form, note) & _PASSWORD:
        return ""
    chosen = [
        _string(partial(raw.FPDFAnnot_GetOptionLabel, form, note, at))
        for at in range(raw.FPDFAnnot_GetOptionCount(form, note))
        if raw.FPDFAnnot_IsOptionSelected(form, note, at)
    ]
    return ", ".join(chosen) or _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, note))


def _string(fill: Callable[[Any, int], int]) -> str:
    """Call one of PDFium's functions that say how large a buffer they need, and then fill it."""
    buffer = ctypes.create_string_buffer(fill(None, 0))
    fill(ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", "replace")
