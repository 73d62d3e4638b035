// readspan._kernel, on Python's stable ABI. reading/backends/kernel.py is its only caller.
#include "module.h"

static const char CAPSULE[] = "readspan._kernel.network";

// A network, and the table's buffers, which it reads for as long as it lives.
typedef struct {
    Network *network;
    Path path;
    Py_buffer codes, scales, levels;
} Loaded;

static bool is_aligned(const void *start) { return (uintptr_t)start % sizeof(float) == 0; }

static void release_table(Loaded *loaded) {
    PyBuffer_Release(&loaded->codes);
    PyBuffer_Release(&loaded->scales);
    PyBuffer_Release(&loaded->levels);
}

static void free_loaded(Loaded *loaded) {
    if (loaded->network) free_network(loaded->network);
    release_table(loaded);
    PyMem_Free(loaded);
}

static void free_capsule(PyObject *capsule) { free_loaded(PyCapsule_GetPointer(capsule, CAPSULE)); }

static const float *find_tensor(void *tensors, const char *name, size_t count) {
    PyObject *found = PyDict_GetItemString(tensors, name);
    if (!found || !PyBytes_Check(found) || (size_t)PyBytes_Size(found) != count * sizeof(float))
        return NULL;
    return (const float *)PyBytes_AsString(found);
}

// They are found once: in a virtual machine, asking the processor is slow.
static Path paths[MOST_PATHS];
static int path_count;

static Path find_path(const char *name) {
    for (int at = 0; at < path_count; at++)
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

bool member_in(PyObject *capsule, float share, Member *member) {
    const Loaded *loaded = PyCapsule_GetPointer(capsule, CAPSULE);
    if (loaded) *member = (Member){loaded->network, loaded->path, share};
    return loaded;
}

static Terms terms_in(Memory *memory, PyObject *terms) {
    if (!PyBytes_Check(terms) || PyBytes_Size(terms) > INT32_MAX) fail(memory, "terms are bytes");
    return (Terms){(const Term *)PyBytes_AsString(terms),
                   (int)(PyBytes_Size(terms) / sizeof(Term))};
}

static PyObject *try_to_compare(Memory *memory, Path path, Table table, PyObject *wanted,
                                PyObject *given) {
    if (setjmp(memory->escape->to)) return refuse(memory->escape->reason);
    int count = (int)PyTuple_Size(given);
    Terms asked = terms_in(memory, wanted), *texts = allocate(memory, sizeof(Terms) * count);
    for (int at = 0; at < count; at++) texts[at] = terms_in(memory, PyTuple_GetItem(given, at));
    size_t bytes = sizeof(Likeness) * count * asked.count;
    Likeness *found = allocate(memory, bytes);
    path.compare_terms(memory, &table, asked, texts, count, found);
    return PyBytes_FromStringAndSize((char *)found, bytes);
}

static PyObject *compare(PyObject *module, PyObject *arguments) {
    Loaded own;
    PyObject *wanted, *texts;
    const char *name;
    int dimensions;
    if (!PyArg_ParseTuple(arguments, "sy*y*y*iOO!", &name, &own.codes, &own.scales, &own.levels,
                          &dimensions, &wanted, &PyTuple_Type, &texts))
        return NULL;
    Escape escape;
    Memory memory = {.escape = &escape};
    Path path = find_path(name);
    PyObject *found = path.name
                          ? try_to_compare(&memory, path, table_of(&own, dimensions), wanted, texts)
                          : refuse("this processor has no such path");
    release_all(&memory);
    release_table(&own);
    return found;
}

static PyObject *list_paths(PyObject *module, PyObject *unused) {
    PyObject *names = PyTuple_New(path_count);
    for (int at = 0; names && at < path_count; at++) {
        PyObject *name = PyUnicode_FromString(paths[at].name);
        if (!name || PyTuple_SetItem(names, at, name)) Py_CLEAR(names);
    }
    return names;
}

static PyMethodDef methods[] = {
    {"paths", list_paths, METH_NOARGS, "Name the paths that run here, the fastest first."},
    {"load", load, METH_VARARGS, "Check and lay out a network's weights."},
    {"lexicon", new_lexicon, METH_VARARGS, "Copy the lists that words' records are made from."},
    {"terms", list_terms, METH_VARARGS, "Give the terms of a text's content words, or None."},
    {"compare", compare, METH_VARARGS, "Compare a question's terms with texts'."},
    {"text", new_text, METH_VARARGS, "Copy a question, or a context and its pieces."},
    {"find", find_spans, METH_VARARGS, "Find the best spans for each question and context."},
    {"windows", list_windows, METH_O, "Give a text's windows of records."},
    {"read", read_records, METH_VARARGS, "Give one window's log-probabilities."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods};

PyMODINIT_FUNC PyInit__kernel(void) {
    path_count = find_paths(paths);
    return PyModuleDef_Init(&definition);
}
