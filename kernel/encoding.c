// From Python's strings to windows of records, as text/versions/laid_out.py makes them.
//
// Python says what kind each character is and what record each word has, so this holds the lock.
#include "module.h"

#include <string.h>

enum { CHARACTERS = 0x110000, KNOWN = 1 << 7, MOST_CHARACTERS = 1 << 24 };

static uint8_t kinds[CHARACTERS];

typedef struct {
    PyObject *kind_of, *record_of;
    Word *words;
    Offsets *offsets;
    int count, room;
} Tokens;

typedef struct {
    PyObject *string;
    Text text;
} Source;

static void free_tokens(Tokens *tokens) {
    PyMem_Free(tokens->words);
    PyMem_Free(tokens->offsets);
}

static void free_source(Source source) { PyMem_Free((void *)source.text.at); }

// Here and below, false means that an exception is set.
static bool open_source(PyObject *string, PyObject *kind_of, Source *source) {
    *source = (Source){string, {PyUnicode_AsUCS4Copy(string), kinds, 0}};
    if (!source->text.at) return false;
    if (PyUnicode_GetLength(string) > MOST_CHARACTERS) return refuse("the text is too long");
    source->text.end = (int)PyUnicode_GetLength(string);
    for (const uint32_t *at = source->text.at; at < source->text.at + source->text.end; at++) {
        if (kinds[*at]) continue;
        PyObject *found = PyObject_CallFunction(kind_of, "C", (int)*at);
        long kind = found ? PyLong_AsLong(found) : -1;
        Py_XDECREF(found);
        if (PyErr_Occurred()) return false;
        kinds[*at] = (uint8_t)(kind | KNOWN);
    }
    return true;
}

static bool make_room(Tokens *tokens) {
    if (tokens->count < tokens->room) return true;
    if (tokens->count > MOST_CHARACTERS) return refuse("the text is too long");
    tokens->room = 2 * tokens->room + 256;
    Word *words = PyMem_Realloc(tokens->words, sizeof(Word) * tokens->room);
    if (words) tokens->words = words;
    Offsets *offsets = PyMem_Realloc(tokens->offsets, sizeof(Offsets) * tokens->room);
    if (offsets) tokens->offsets = offsets;
    return (words && offsets) || PyErr_NoMemory();
}

static bool add_token(Tokens *tokens, Source source, Stretch token, Stretch place, int marks) {
    PyObject *word =
        make_room(tokens) ? PyUnicode_Substring(source.string, token.start, token.end) : NULL;
    PyObject *record = word ? PyObject_CallFunctionObjArgs(tokens->record_of, word, NULL) : NULL;
    bool fits = record && PyBytes_Check(record) && PyBytes_Size(record) == sizeof(Word);
    if (fits) {
        memcpy(&tokens->words[tokens->count], PyBytes_AsString(record), sizeof(Word));
        tokens->words[tokens->count].marks = (uint16_t)marks;
        tokens->offsets[tokens->count++] = (Offsets){place.start, place.end};
    } else if (record) {
        refuse("a word needs a whole record");
    }
    Py_XDECREF(word);
    Py_XDECREF(record);
    return fits;
}

// Mark the first and the last of the tokens that were added since there were `before`.
static void mark_edges(Tokens *tokens, int before, int first, int last) {
    if (tokens->count == before) return;
    tokens->words[before].marks |= first;
    tokens->words[tokens->count - 1].marks |= last;
}

static bool add_lent(Tokens *tokens, PyObject *name, int most, int place, int marks) {
    Source source;
    bool is_sound = open_source(name, tokens->kind_of, &source);
    for (Stretch token = {0, 0}; is_sound && most > 0; most--) {
        token = next_token(source.text, token.end);
        if (token.start == token.end) break;
        is_sound = add_token(tokens, source, token, (Stretch){place, place}, marks);
    }
    free_source(source);
    return is_sound;
}

// `code` is a tuple of the stretches that are set as code.
static bool add_words(Tokens *tokens, Source source, Stretch within, int marks, PyObject *code) {
    if (within.start < 0) return refuse("a piece starts before its text");
    source.text.end = smaller(source.text.end, within.end);
    Py_ssize_t stretches = PyTuple_Size(code), passed = 0;
    for (Stretch token = next_token(source.text, within.start), set = {0, 0};
         token.start < token.end; token = next_token(source.text, token.end)) {
        while (set.end <= token.start && passed < stretches)
            if (!PyArg_Parse(PyTuple_GetItem(code, passed++), "(ii)", &set.start, &set.end))
                return false;
        if (stretches && token.end - token.start == 1 && source.text.at[token.start] == '`')
            continue;
        bool is_code = set.start <= token.start && token.start < set.end;
        if (!add_token(tokens, source, token, token, marks | is_code * IN_CODE)) return false;
    }
    return true;
}

static bool add_piece(Tokens *tokens, Source source, PyObject *piece, int longest_lent) {
    Stretch within;
    PyObject *code, *lent;
    int marks, first, last, before = tokens->count;
    bool is_sound = PyArg_ParseTuple(piece, "iiiO!iiU", &within.start, &within.end, &marks,
                                     &PyTuple_Type, &code, &first, &last, &lent) &&
                    (marks & LENT ? add_lent(tokens, lent, longest_lent, within.start, marks)
                                  : add_words(tokens, source, within, marks, code));
    if (is_sound) mark_edges(tokens, before, first, last);
    return is_sound;
}

static bool add_lines(Tokens *tokens, Source source, PyObject *lines, int longest_lent) {
    for (Py_ssize_t line = 0; line < PyTuple_Size(lines); line++) {
        PyObject *pieces;
        int first, last, before = tokens->count;
        if (!PyArg_ParseTuple(PyTuple_GetItem(lines, line), "O!ii", &PyTuple_Type, &pieces, &first,
                              &last))
            return false;
        for (Py_ssize_t at = 0; at < PyTuple_Size(pieces); at++)
            if (!add_piece(tokens, source, PyTuple_GetItem(pieces, at), longest_lent)) return false;
        mark_edges(tokens, before, first, last);
    }
    return true;
}

// The first `above` tokens, and then those of `held`.
static PyObject *joined_rows(const void *rows, size_t size, int above, Stretch held) {
    PyObject *joined = PyByteArray_FromStringAndSize(NULL, size * (above + held.end - held.start));
    if (!joined) return NULL;
    memcpy(PyByteArray_AsString(joined), rows, size * above);
    memcpy(PyByteArray_AsString(joined) + size * above, (const char *)rows + size * held.start,
           size * (held.end - held.start));
    return joined;
}

static bool add_window(PyObject *windows, const Tokens *tokens, Cutting cutting, int above,
                       Stretch held, Stretch own) {
    int count = above + held.end - held.start;
    PyObject *words = joined_rows(tokens->words, sizeof(Word), above, held);
    PyObject *offsets = joined_rows(tokens->offsets, sizeof(Offsets), above, held);
    PyObject *limits = PyByteArray_FromStringAndSize(NULL, sizeof(int32_t) * count);
    if (words && offsets && limits) {
        Word *records = (Word *)PyByteArray_AsString(words);
        const Offsets *places = (const Offsets *)PyByteArray_AsString(offsets);
        join_words(records, places, count);
        limit_spans((Words){records, count}, places, cutting,
                    (int32_t *)PyByteArray_AsString(limits));
    }
    return append(windows, Py_BuildValue("NNNii", words, offsets, limits, above + own.start,
                                         above + own.end));
}

// As `overlapping` in text/windows.py.
static PyObject *cut_windows(const Tokens *tokens, Cutting cutting, int above) {
    PyObject *windows = PyList_New(0);
    int size = cutting.size - above, step = size - cutting.overlap;
    int own_end = step + (cutting.overlap - cutting.longest_span) / 2;
    Stretch held = {above, smaller(cutting.size, tokens->count)};
    for (int first = 0, following = held.end - held.start; windows && following;) {
        following = smaller(step, tokens->count - held.end);
        Stretch own = {first, following ? own_end : held.end - held.start};
        if (!add_window(windows, tokens, cutting, above, held, own)) Py_CLEAR(windows);
        held = (Stretch){held.start + following, held.end + following};
        first = own_end - following;
    }
    return windows;
}

PyObject *encode_context(PyObject *module, PyObject *arguments) {
    Tokens tokens = {NULL};
    PyObject *string, *titles, *lines, *windows = NULL;
    Cutting cutting;
    if (!PyArg_ParseTuple(arguments, "OOUO!O!(iiiii)", &tokens.kind_of, &tokens.record_of, &string,
                          &PyTuple_Type, &titles, &PyTuple_Type, &lines, &cutting.size,
                          &cutting.overlap, &cutting.longest_span, &cutting.longest_phrase,
                          &cutting.longest_lent))
        return NULL;
    if (cutting.longest_span < 1 || cutting.overlap < cutting.longest_span ||
        cutting.size <= cutting.overlap || cutting.longest_phrase < 1)
        return refuse("windows need 0 < longest_span <= overlap < size");
    Source source;
    if (open_source(string, tokens.kind_of, &source) &&
        add_lines(&tokens, source, titles, cutting.longest_lent)) {
        int above = tokens.count = smaller(tokens.count, (cutting.size - cutting.overlap) / 2);
        if (add_lines(&tokens, source, lines, cutting.longest_lent))
            windows = cut_windows(&tokens, cutting, above);
    }
    free_source(source);
    free_tokens(&tokens);
    return windows;
}

static bool is_closing_mark(Text text, Offsets token) {
    uint32_t first = text.at[token.start];
    return token.end - token.start == 1 && (first == '?' || first == '.' || first == '!');
}

// As `question_tokens` in text/tokens.py.
PyObject *encode_question(PyObject *module, PyObject *arguments) {
    Tokens tokens = {NULL};
    PyObject *string, *words = NULL;
    if (!PyArg_ParseTuple(arguments, "OOU", &tokens.kind_of, &tokens.record_of, &string))
        return NULL;
    Source source;
    PyObject *no_code = open_source(string, tokens.kind_of, &source) ? PyTuple_New(0) : NULL;
    if (no_code && add_words(&tokens, source, (Stretch){0, source.text.end}, 0, no_code)) {
        while (tokens.count > 1 && is_closing_mark(source.text, tokens.offsets[tokens.count - 1]))
            tokens.count--;
        join_words(tokens.words, tokens.offsets, tokens.count);
        words = PyByteArray_FromStringAndSize((char *)tokens.words, sizeof(Word) * tokens.count);
    }
    Py_XDECREF(no_code);
    free_source(source);
    free_tokens(&tokens);
    return words;
}
