"""Take the text of layers that are switched off out of a page."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pypdfium2
from pypdfium2 import raw

_PROBE_PIXELS = 200
_UNDRAWN = raw.FPDF_TEXTRENDERMODE_INVISIBLE


def drop_hidden_layers(page: pypdfium2.PdfPage) -> None:
    """PDFium tells which layers are off only by not drawing them, so each is drawn alone."""
    drawn = list(page.get_objects(max_depth=8))
    groups = defaultdict(list)
    for each in (each for each in drawn if each.type == raw.FPDF_PAGEOBJ_TEXT):
        # A layer is a marked stretch of the page, or a form: a drawing that the page includes.
        layers = each.container, *_layer_marks(each)
        # The recognised text under a scan is never drawn, but it is what the scan shows.
        if any(layers) and raw.FPDFTextObj_GetTextRenderMode(each) != _UNDRAWN:
            groups[layers].append(each)
    if not groups:
        return
    leaves = [each for each in drawn if each.type != raw.FPDF_PAGEOBJ_FORM]
    _set_active(leaves, False)
    hidden = {each for group in groups.values() if not _shows(page, group) for each in group}
    _set_active([each for each in leaves if each not in hidden], True)


def _layer_marks(drawn: pypdfium2.PdfObject) -> Iterator[int]:
    for at in range(raw.FPDFPageObj_CountMarks(drawn)):
        mark, name = raw.FPDFPageObj_GetMark(drawn, at), (ctypes.c_ushort * 3)()
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), ctypes.c_ulong())
        if list(name) == list(b"OC\0"):
            yield ctypes.addressof(mark.contents)


def _shows(page: pypdfium2.PdfPage, group: Sequence[pypdfium2.PdfObject]) -> bool:
    _set_active(group, True)
    scale = _PROBE_PIXELS / max(page.get_size())
    bitmap = page.render(scale, fill_color=(0, 0, 0, 0), draw_annots=False, may_draw_forms=False)
    _set_active(group, False)
    return bool(bitmap.to_numpy().any())


def _set_active(objects: Sequence[pypdfium2.PdfObject], is_active: bool) -> None:
    for each in objects:
        raw.FPDFPageObj_SetIsActive(each, is_active)
