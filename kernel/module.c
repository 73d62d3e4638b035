// readspan._kernel, on Python's stable ABI. reading/backends/kernel.py is its only caller.
#include "module.h"

#include <string.h>

static const char CAPSULE[] = "readspan._kernel.network";

// A network, and the table's buffers, which it reads for as long as it lives.
typedef struct {
    Network *network;
    Path path;
    Py_buffer codes, scales, levels;
} Loaded;

static bool is_aligned(const void *start) { return (uintptr_t)start % sizeof(float) == 0; }

static void free_loaded(Loaded *loaded) {
    if (loaded->network) free_network(loaded->network);
    PyBuffer_Release(&loaded->codes);
    PyBuffer_Release(&loaded->scales);
    PyBuffer_Release(&loaded->levels);
    PyMem_Free(loaded);
}

static void free_capsule(PyObject *capsule) { free_loaded(PyCapsule_GetPointer(capsule, CAPSULE)); }

static const float *find_tensor(void *tensors, const char *name, size_t count) {
    PyObject *found = PyDict_GetItemString(tensors, name);
    if (!found || !PyBytes_Check(found) || (size_t)PyBytes_Size(found) != count * sizeof(float))
        return NULL;
    return (const float *)PyBytes_AsString(found);
}

static Path find_path(const char *name) {
    Path paths[MOST_PATHS];
    for (int at = 0, count = find_paths(paths); at < count; at++)
        if (!strcmp(paths[at].name, name)) return paths[at];
    return (Path){NULL};
}

// An exact table has no scales. Gives a table without rows if the buffers do not fit each other.
static Table table_of(const Loaded *loaded, int dimensions) {
    Table table = {loaded->codes.buf, loaded->scales.len ? loaded->scales.buf : NULL,
                   loaded->levels.buf, 0, dimensions};
    if (dimensions < 1 || dimensions > MOST_WIDTH || (table.scales && dimensions % 2)) return table;
    Py_ssize_t row_bytes = table.scales ? dimensions / 2 : dimensions * 2;
    Py_ssize_t rows = loaded->codes.len / row_bytes;
    bool fits = loaded->codes.len % row_bytes == 0 && rows <= INT32_MAX &&
                (!table.scales || loaded->scales.len == rows * (Py_ssize_t)sizeof(float)) &&
                loaded->levels.len == 16 * sizeof(float) && is_aligned(table.scales) &&
                is_aligned(table.levels);
    table.rows = fits ? (int)rows : 0;
    return table;
}

static PyObject *load(PyObject *module, PyObject *arguments) {
    Loaded *loaded = PyMem_Calloc(1, sizeof(Loaded));
    if (!loaded) return PyErr_NoMemory();
    Settings settings;
    PyObject *tensors;
    const char *path;
    int dimensions, sees_layout, in_int8;
    if (!PyArg_ParseTuple(arguments, "sO!(iiifpp)y*y*y*i", &path, &PyDict_Type, &tensors,
                          &settings.width, &settings.heads, &settings.blocks, &settings.skim,
                          &sees_layout, &in_int8, &loaded->codes, &loaded->scales, &loaded->levels,
                          &dimensions)) {
        PyMem_Free(loaded);
        return NULL;
    }
    settings.sees_layout = sees_layout;
    settings.in_int8 = in_int8;
    char message[LONGEST_MESSAGE] = "this processor has no such path";
    loaded->path = find_path(path);
    if (loaded->path.name)
        loaded->network = load_network(settings, table_of(loaded, dimensions), find_tensor, tensors,
                                       loaded->path.prepare, message);
    PyObject *capsule =
        loaded->network ? PyCapsule_New(loaded, CAPSULE, free_capsule) : refuse(message);
    if (!capsule) free_loaded(loaded);
    return capsule;
}

static Words words_in(Py_buffer records) {
    bool fits = records.len % sizeof(Word) == 0 && records.len / sizeof(Word) <= MOST_TOKENS &&
                is_aligned(records.buf);
    return fits ? (Words){records.buf, (int)(records.len / sizeof(Word))} : (Words){NULL, 0};
}

// Python's side of a request.
typedef struct {
    Py_buffer question, context, limits;
    PyObject *edges;
} Held;

static bool take_request(PyObject *given, int top_k, Request *request, Held *held) {
    if (!PyArg_ParseTuple(given, "y*y*y*ii", &held->question, &held->context, &held->limits,
                          &request->own_start, &request->own_end))
        return false;
    request->question = words_in(held->question);
    request->context = words_in(held->context);
    request->limits = held->limits.buf;
    int count = request->context.count;
    if ((size_t)held->limits.len != sizeof(int32_t) * count) request->limits = NULL;
    request->wanted = smaller(top_k, count);
    request->spans = PyMem_Calloc(request->wanted, sizeof(Span));
    held->edges = PyByteArray_FromStringAndSize(NULL, 2 * sizeof(float) * count);
    if (!request->spans || !held->edges) return PyErr_NoMemory();
    request->edges = (float *)PyByteArray_AsString(held->edges);
    return true;
}

static void free_request(Request *request, Held *held) {
    PyMem_Free(request->spans);
    PyBuffer_Release(&held->question);
    PyBuffer_Release(&held->context);
    PyBuffer_Release(&held->limits);
    Py_XDECREF(held->edges);
}

static PyObject *reply_to(const Request *request, PyObject *edges) {
    if (request->failure) return PyUnicode_FromString(request->failure);
    PyObject *spans = PyList_New(0);
    for (const Span *at = request->spans; spans && at < request->spans + request->found; at++)
        if (!append(spans, Py_BuildValue("iid", at->first, at->last, at->log_probability)))
            Py_CLEAR(spans);
    return Py_BuildValue("OddN", edges, (double)request->no_answer, request->log_own, spans);
}

// Scratch is kept between calls, since new pages cost more than reading does. The lock guards it.
static void read_unlocked(const Loaded *loaded, Request *requests, size_t count) {
    enum { SCRATCH_BYTES = 4 << 20, MOST_KEPT = 8 };
    static char *kept[MOST_KEPT];
    static int spare;
    char *start = spare ? kept[--spare] : PyMem_Malloc(SCRATCH_BYTES);
    PyThreadState *thread = PyEval_SaveThread();
    read_windows(loaded->network, loaded->path, requests, count,
                 (Scratch){start, start ? SCRATCH_BYTES : 0});
    PyEval_RestoreThread(thread);
    if (start && spare < MOST_KEPT)
        kept[spare++] = start;
    else
        PyMem_Free(start);
}

static PyObject *read_all(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *given;
    int top_k;
    if (!PyArg_ParseTuple(arguments, "OO!i", &capsule, &PyTuple_Type, &given, &top_k)) return NULL;
    const Loaded *loaded = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!loaded) return NULL;
    if (top_k < 1) return refuse("top_k must be positive");
    size_t count = PyTuple_Size(given), taken = 0;
    Request *requests = PyMem_Calloc(count, sizeof(Request));
    Held *held = PyMem_Calloc(count, sizeof(Held));
    PyObject *replies = requests && held ? PyList_New(0) : PyErr_NoMemory();
    for (; replies && taken < count; taken++)
        if (!take_request(PyTuple_GetItem(given, taken), top_k, &requests[taken], &held[taken]))
            Py_CLEAR(replies);
    if (replies) read_unlocked(loaded, requests, count);
    for (size_t at = 0; at < taken; at++) {
        if (replies && !append(replies, reply_to(&requests[at], held[at].edges))) Py_CLEAR(replies);
        free_request(&requests[at], &held[at]);
    }
    PyMem_Free(requests);
    PyMem_Free(held);
    return replies;
}

static PyObject *list_paths(PyObject *module, PyObject *unused) {
    Path paths[MOST_PATHS];
    int count = find_paths(paths);
    PyObject *names = PyTuple_New(count);
    for (int at = 0; names && at < count; at++) {
        PyObject *name = PyUnicode_FromString(paths[at].name);
        if (!name || PyTuple_SetItem(names, at, name)) Py_CLEAR(names);
    }
    return names;
}

static PyMethodDef methods[] = {
    {"paths", list_paths, METH_NOARGS, "Name the paths that run here, the fastest first."},
    {"load", load, METH_VARARGS, "Check and lay out a network's weights."},
    {"encode_question", encode_question, METH_VARARGS, "Give a question's records."},
    {"encode_context", encode_context, METH_VARARGS, "Cut a context into windows of records."},
    {"read", read_all, METH_VARARGS, "Read windows, without the interpreter's lock."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModuleDef_Init(&definition); }
