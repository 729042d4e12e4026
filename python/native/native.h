/* tt_dprint._native: the library's public calls as Python objects. _native.pyi describes them. */
#pragma once

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <dprint/dprint.h>

#include "util/scoped.h"

extern PyType_Spec record_spec, reader_spec;
extern PyObject *record_type;

/* Raises the package's exception for the error, and returns null. */
PyObject *raise_error(const struct dprint_error *error);

/* Returns a new object of `type`, which is Record or a subclass, with a copy of the record. */
PyObject *record_wrap(PyTypeObject *type, const struct dprint_record *record);

/* Raises TypeError and returns null if the object is no Record. */
const struct dprint_record *record_unwrap(PyObject *object);

/* `conditions` is a list of (key, value). The caller destroys the filter. Raises and returns null on failure. */
struct dprint_filter *filter_from_conditions(PyObject *conditions);

PyObject *module_select(PyObject *module, PyObject *arguments);
PyObject *module_diff_tensor(PyObject *module, PyObject *arguments);
PyObject *module_diff_runs(PyObject *module, PyObject *arguments);
PyObject *module_await_readable(PyObject *module, PyObject *arguments);
