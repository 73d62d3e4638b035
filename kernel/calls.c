// The calls that do the work. Each lets go of the interpreter's lock for all of it.
#include "module.h"

#include <math.h>

// A call has its own copy of each text's encoding, so that threads never write to the same one.
typedef struct {
    Encoding own, *kept;
} Borrowed;

typedef struct {
    Reading reading;
    char *scratch;
    Member *members;
    Borrowed *texts;
    size_t borrowed;
} Call;

// Scratch is kept between calls, since new pages cost more than reading does. The lock guards it.
enum { SCRATCH_BYTES = 4 << 20, MOST_SPARE = 8 };
static char *spare[MOST_SPARE];
static int spares;

// `networks` is a tuple of each one's capsule and share. Here and below, false or NULL means that
// an exception is set.
static bool begin(Call *call, PyObject *networks, size_t most_texts) {
    int count = networks ? (int)PyTuple_Size(networks) : 0;
    *call = (Call){.scratch = spares ? spare[--spares] : PyMem_Malloc(SCRATCH_BYTES),
                   .members = PyMem_Calloc(count, sizeof(Member)),
                   .texts = PyMem_Calloc(most_texts, sizeof(Borrowed))};
    if (!call->scratch || !call->members || !call->texts) return PyErr_NoMemory();
    begin_reading(&call->reading, call->members, count, (Scratch){call->scratch, SCRATCH_BYTES});
    for (int at = 0; at < count; at++) {
        PyObject *capsule;
        float share;
        if (!PyArg_ParseTuple(PyTuple_GetItem(networks, at), "Of", &capsule, &share) ||
            !member_in(capsule, share, &call->members[at]))
            return false;
    }
    return count || !networks || refuse("there is no network");
}

static Encoding *borrow(Call *call, PyObject *capsule) {
    Encoding *kept = encoding_in(capsule);
    if (!kept) return NULL;
    for (size_t at = call->borrowed; at--;)
        if (call->texts[at].kept == kept) return &call->texts[at].own;
    call->texts[call->borrowed] = (Borrowed){{kept->source, kept->windows}, kept};
    return &call->texts[call->borrowed++].own;
}

// A text keeps the first encoding that is finished.
static PyObject *end(Call *call, PyObject *reply) {
    for (Borrowed *text = call->texts; call->borrowed--; text++)
        if (text->own.windows.at && !text->kept->windows.at)
            *text->kept = text->own;
        else
            release_all(&text->own.memory);
    end_reading(&call->reading);
    PyMem_Free(call->members);
    PyMem_Free(call->texts);
    if (call->scratch && spares < MOST_SPARE)
        spare[spares++] = call->scratch;
    else
        PyMem_Free(call->scratch);
    return reply;
}

// Takes over the item, which is NULL if it could not be made. Then it drops the list too.
static void append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item)) Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *reply_to(const Search *search) {
    if (search->failure) return PyUnicode_FromString(search->failure);
    PyObject *spans = PyList_New(0);
    for (const Span *at = search->spans; spans && at < search->spans + search->found; at++)
        append(&spans, Py_BuildValue("LLd", (long long)at->place.start, (long long)at->place.end,
                                     at->log_probability));
    return Py_BuildValue("Ndi", spans, search->log_answerable, search->context->windows.count);
}

static PyObject *answer(Call *call, PyObject *pairs, Search *searches, double prior_weight) {
    size_t count = PyTuple_Size(pairs);
    for (size_t at = 0; at < count; at++) {
        PyObject *question, *context;
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, at), "OO", &question, &context) ||
            !(searches[at].question = borrow(call, question)) ||
            !(searches[at].context = borrow(call, context)))
            return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    search_all(&call->reading, searches, count, prior_weight);
    PyEval_RestoreThread(thread);
    PyObject *replies = PyList_New(0);
    for (size_t at = 0; replies && at < count; at++) append(&replies, reply_to(&searches[at]));
    return replies;
}

PyObject *find_spans(PyObject *module, PyObject *arguments) {
    PyObject *networks, *pairs, *replies = NULL;
    double prior_weight;
    int top_k;
    if (!PyArg_ParseTuple(arguments, "O!O!id", &PyTuple_Type, &networks, &PyTuple_Type, &pairs,
                          &top_k, &prior_weight))
        return NULL;
    if (top_k < 1 || !isfinite(prior_weight)) return refuse("top_k or the prior is out of range");
    size_t count = PyTuple_Size(pairs);
    Search *searches = PyMem_Calloc(count, sizeof(Search));
    Span *spans = PyMem_Calloc(count, sizeof(Span) * top_k);
    for (size_t at = 0; searches && spans && at < count; at++)
        searches[at] = (Search){.wanted = top_k, .spans = spans + at * top_k};
    Call call;
    if (begin(&call, networks, 2 * count))
        replies =
            searches && spans ? answer(&call, pairs, searches, prior_weight) : PyErr_NoMemory();
    PyMem_Free(searches);
    PyMem_Free(spans);
    return end(&call, replies);
}

static PyObject *describe_window(const Window *window) {
    Py_ssize_t count = window->words.count;
    return Py_BuildValue("y#y#y#ii", window->words.at, count * sizeof(Word), window->offsets,
                         count * sizeof(Offsets), window->limits, count * sizeof(int32_t),
                         window->own.start, window->own.end);
}

PyObject *list_windows(PyObject *module, PyObject *text) {
    Call call;
    Encoding *encoding = begin(&call, NULL, 1) ? borrow(&call, text) : NULL;
    if (!encoding) return end(&call, NULL);
    PyThreadState *thread = PyEval_SaveThread();
    const char *failure = try_to_encode(&call.reading, encoding);
    PyEval_RestoreThread(thread);
    PyObject *windows = failure ? refuse(failure) : PyList_New(0);
    for (int at = 0; windows && at < encoding->windows.count; at++)
        append(&windows, describe_window(&encoding->windows.at[at]));
    return end(&call, windows);
}

// Bytes cannot change while they are read, and are aligned.
static Words words_in(PyObject *records) {
    size_t bytes = PyBytes_Size(records);
    bool fits = bytes % sizeof(Word) == 0 && bytes / sizeof(Word) <= MOST_TOKENS;
    return (Words){(const Word *)PyBytes_AsString(records), fits ? (int)(bytes / sizeof(Word)) : 0};
}

PyObject *read_records(PyObject *module, PyObject *arguments) {
    PyObject *networks, *question, *context;
    if (!PyArg_ParseTuple(arguments, "O!SS", &PyTuple_Type, &networks, &question, &context))
        return NULL;
    Words asked = words_in(question), window = words_in(context);
    Call call;
    if (!begin(&call, networks, 0)) return end(&call, NULL);
    PyObject *edges = PyByteArray_FromStringAndSize(NULL, 2 * sizeof(float) * window.count);
    if (!edges) return end(&call, NULL);
    float *values = (float *)PyByteArray_AsString(edges), no_answer;
    PyThreadState *thread = PyEval_SaveThread();
    const char *failure = try_to_read(&call.reading, asked, window, values, &no_answer);
    PyEval_RestoreThread(thread);
    PyObject *reply =
        failure ? PyUnicode_FromString(failure) : Py_BuildValue("Of", edges, no_answer);
    Py_DECREF(edges);
    return end(&call, reply);
}
