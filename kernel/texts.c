// Copy Python's word lists and texts, so that they can be read without the interpreter's lock.
#include "module.h"

enum { CHARACTERS = 0x110000, KNOWN = 1 << 7, MOST_CHARACTERS = 1 << 24 };

static const char LEXICON[] = "readspan._kernel.lexicon", TEXT[] = "readspan._kernel.text";

// Python is asked about each character once, while the lock is held.
static uint8_t kinds[CHARACTERS];

// What a capsule holds: a lexicon, or else a text and its lexicon's capsule.
typedef struct {
    Memory memory;
    Escape escape;
    Lexicon lexicon;
    PyObject *capsule;
    Source source;
    Encoding encoding;
    // While a text is copied:
    PyObject *kind_of, *record_of;
    PyObject *copies;  // Of its strings, since a column's heading is lent to each of its cells.
    bool is_ascii;
    size_t most_tokens;
} Owned;

static void free_owned(PyObject *capsule) {
    Owned *owned = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
    release_all(&owned->encoding.memory);
    release_all(&owned->memory);
    Py_XDECREF(owned->capsule);
    PyMem_Free(owned);
}

static void require(Owned *owned, bool holds, const char *reason) {
    if (!holds) fail(&owned->memory, reason);
}

// For a call to Python, which sets its own exception.
static void check(Owned *owned, bool succeeded) { require(owned, succeeded, NULL); }

typedef void Fill(Owned *owned, PyObject *arguments);

static bool try_to_fill(Fill *fill, Owned *owned, PyObject *arguments) {
    owned->memory.escape = owned->encoding.memory.escape = &owned->escape;
    if (setjmp(owned->escape.to)) return owned->escape.reason && refuse(owned->escape.reason);
    fill(owned, arguments);
    return true;
}

static PyObject *filled(const char *name, Fill *fill, PyObject *arguments) {
    Owned *owned = PyMem_Calloc(1, sizeof(Owned));
    PyObject *capsule = owned ? PyCapsule_New(owned, name, free_owned) : PyErr_NoMemory();
    if (!capsule) return PyMem_Free(owned), NULL;
    bool is_filled = try_to_fill(fill, owned, arguments);
    Py_CLEAR(owned->copies);
    if (!is_filled) Py_CLEAR(capsule);
    return capsule;
}

static void copy_lexicon(Owned *owned, PyObject *arguments) {
    PyObject *lists;
    int keeps_case;
    check(owned, PyArg_ParseTuple(arguments, "O!p", &PyTuple_Type, &lists, &keeps_case));
    Letters lines[LISTS];
    for (int at = 0; at < LISTS; at++) {
        PyObject *list = PyTuple_GetItem(lists, at);
        check(owned, list && (lines[at].at = PyBytes_AsString(list)));
        require(owned, PyBytes_Size(list) < INT32_MAX / 8, "a list has too many words");
        lines[at].length = (int)PyBytes_Size(list);
    }
    owned->lexicon.keeps_case = keeps_case;
    fill_lexicon(&owned->memory, &owned->lexicon, lines);
}

PyObject *new_lexicon(PyObject *module, PyObject *arguments) {
    return filled(LEXICON, copy_lexicon, arguments);
}

static const Lexicon *lexicon_in(PyObject *capsule) {
    Owned *owned = PyCapsule_GetPointer(capsule, LEXICON);
    return owned ? &owned->lexicon : NULL;
}

PyObject *list_terms(PyObject *module, PyObject *arguments) {
    PyObject *capsule;
    const char *letters;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "Os#", &capsule, &letters, &length)) return NULL;
    const Lexicon *lexicon = lexicon_in(capsule);
    if (!lexicon) return NULL;
    Term terms[MOST_TERMS];
    int count =
        length > MOST_CHARACTERS ? -1 : find_terms(lexicon, (Letters){letters, (int)length}, terms);
    return count < 0 ? Py_NewRef(Py_None)
                     : PyBytes_FromStringAndSize((char *)terms, sizeof(Term) * count);
}

static void learn_kinds(Owned *owned, Text text) {
    for (const uint32_t *at = text.at; at < text.at + text.end; at++) {
        owned->is_ascii &= *at < 128;
        if (kinds[*at]) continue;
        PyObject *found = PyObject_CallFunction(owned->kind_of, "C", (int)*at);
        long kind = found ? PyLong_AsLong(found) : -1;
        Py_XDECREF(found);
        check(owned, !PyErr_Occurred());
        kinds[*at] = (uint8_t)(kind | KNOWN);
    }
}

static Text copy_string(Owned *owned, PyObject *string) {
    Py_ssize_t length = PyUnicode_GetLength(string);
    require(owned, length <= MOST_CHARACTERS, "the text is too long");
    uint32_t *characters = allocate(&owned->memory, sizeof(uint32_t) * length);
    check(owned, PyUnicode_AsUCS4(string, characters, length, 0));
    Text text = {characters, kinds, (int)length};
    learn_kinds(owned, text);
    return text;
}

static Text copy_name(Owned *owned, PyObject *name) {
    if (!PyUnicode_CheckExact(name)) return copy_string(owned, name);  // It may equal anything.
    PyObject *copy = PyDict_GetItem(owned->copies, name);
    if (copy) return (Text){PyLong_AsVoidPtr(copy), kinds, (int)PyUnicode_GetLength(name)};
    Text text = copy_string(owned, name);
    copy = PyLong_FromVoidPtr((void *)text.at);
    bool is_kept = copy && !PyDict_SetItem(owned->copies, name, copy);
    Py_XDECREF(copy);
    check(owned, is_kept);
    return text;
}

// `given` is a `Piece` of text/versions/laid_out.py.
static Piece copy_piece(Owned *owned, Text text, PyObject *given) {
    Piece piece;
    PyObject *code, *name;
    int end;
    check(owned, PyArg_ParseTuple(given, "iiiO!iiU", &piece.start, &end, &piece.marks,
                                  &PyTuple_Type, &code, &piece.first, &piece.last, &name));
    require(owned, 0 <= piece.start, "a piece starts before its text");
    text.end = smaller(text.end, end);
    piece.text = piece.marks & LENT ? copy_name(owned, name) : text;
    if (piece.marks & LENT)
        owned->most_tokens += smaller(piece.text.end, owned->source.cutting.longest_lent);
    else if (piece.start < text.end)
        owned->most_tokens += text.end - piece.start;
    require(owned, owned->most_tokens <= MOST_CHARACTERS, "the text is too long");
    piece.stretches = (int)PyTuple_Size(code);
    Stretch *each =
        piece.stretches ? allocate(&owned->memory, sizeof(Stretch) * piece.stretches) : NULL;
    for (int at = 0; at < piece.stretches; at++)
        check(owned,
              PyArg_Parse(PyTuple_GetItem(code, at), "(ii)", &each[at].start, &each[at].end));
    piece.code = each;
    return piece;
}

static Lines copy_lines(Owned *owned, Text text, PyObject *given) {
    int count = (int)PyTuple_Size(given);
    Line *lines = allocate(&owned->memory, sizeof(Line) * count);
    for (Line *line = lines; line < lines + count; line++) {
        PyObject *each, *own = PyTuple_GetItem(given, line - lines);
        check(owned,
              PyArg_ParseTuple(own, "O!ii", &PyTuple_Type, &each, &line->first, &line->last));
        line->count = (int)PyTuple_Size(each);
        Piece *pieces = allocate(&owned->memory, sizeof(Piece) * line->count);
        for (int at = 0; at < line->count; at++)
            pieces[at] = copy_piece(owned, text, PyTuple_GetItem(each, at));
        line->pieces = pieces;
    }
    return (Lines){lines, count};
}

static void ask_python(void *with, const uint32_t *characters, int length, Word *record) {
    Owned *owned = with;
    int byte_order = -1;  // Every path's processors are little-endian.
    PyObject *word =
        PyUnicode_DecodeUTF32((const char *)characters, 4 * length, "surrogatepass", &byte_order);
    PyObject *found = word ? PyObject_CallFunctionObjArgs(owned->record_of, word, NULL) : NULL;
    bool fits = found && PyBytes_Check(found) && PyBytes_Size(found) == sizeof(Word);
    const char *reason = found ? "a word needs a whole record" : NULL;
    if (fits) memcpy(record, PyBytes_AsString(found), sizeof(Word));
    Py_XDECREF(word);
    Py_XDECREF(found);
    require(owned, fits, reason);
}

static void copy_text(Owned *owned, PyObject *arguments) {
    PyObject *capsule, *string, *above, *lines;
    Cutting *cutting = &owned->source.cutting;
    int is_question;
    check(owned, PyArg_ParseTuple(arguments, "OOOUO!O!(iiiii)p", &capsule, &owned->kind_of,
                                  &owned->record_of, &string, &PyTuple_Type, &above, &PyTuple_Type,
                                  &lines, &cutting->size, &cutting->overlap, &cutting->longest_span,
                                  &cutting->longest_phrase, &cutting->longest_lent, &is_question) &&
                     (owned->source.lexicon = lexicon_in(capsule)) &&
                     (owned->copies = PyDict_New()));
    owned->capsule = Py_NewRef(capsule);
    require(owned,
            0 < cutting->longest_span && cutting->longest_span <= cutting->overlap &&
                cutting->overlap < cutting->size && 0 < cutting->longest_phrase &&
                0 < cutting->longest_lent,
            "windows need 0 < longest_span <= overlap < size");
    owned->is_ascii = true;
    Text text = copy_string(owned, string);
    owned->source.is_question = is_question;
    owned->source.above = copy_lines(owned, text, above);
    owned->source.lines = copy_lines(owned, text, lines);
    if (!owned->is_ascii)
        describe_foreign(&owned->memory, &owned->encoding.memory, &owned->source, ask_python,
                         owned);
    release_all(&owned->encoding.memory);
    owned->encoding.source = &owned->source;
}

PyObject *new_text(PyObject *module, PyObject *arguments) {
    return filled(TEXT, copy_text, arguments);
}

Encoding *encoding_in(PyObject *capsule) {
    Owned *owned = PyCapsule_GetPointer(capsule, TEXT);
    return owned ? &owned->encoding : NULL;
}
