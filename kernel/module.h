// What module.c, texts.c and calls.c share. Only they know of Python, and only of its stable ABI.
#pragma once

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include "text.h"

static inline PyObject *refuse(const char *reason) {
    PyErr_SetString(PyExc_ValueError, reason);
    return NULL;
}

// module.c
bool member_in(PyObject *capsule, float share, Member *member);

// texts.c
PyObject *new_lexicon(PyObject *module, PyObject *arguments);
PyObject *new_text(PyObject *module, PyObject *arguments);
PyObject *list_terms(PyObject *module, PyObject *arguments);
Encoding *encoding_in(PyObject *capsule);

// calls.c
PyObject *find_spans(PyObject *module, PyObject *arguments);
PyObject *list_windows(PyObject *module, PyObject *text);
PyObject *read_records(PyObject *module, PyObject *arguments);
