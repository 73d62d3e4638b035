// What module.c and encoding.c share. Only they know of Python, and only of its stable ABI.
#pragma once

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include "kernel.h"

static inline PyObject *refuse(const char *reason) {
    PyErr_SetString(PyExc_ValueError, reason);
    return NULL;
}

// Takes over the item, which is NULL if it could not be made.
static inline bool append(PyObject *list, PyObject *item) {
    bool is_added = item && !PyList_Append(list, item);
    Py_XDECREF(item);
    return is_added;
}

PyObject *encode_context(PyObject *module, PyObject *arguments);
PyObject *encode_question(PyObject *module, PyObject *arguments);
