#include "python/native/native.h"

PyObject *record_type;

PyObject *raise_error(const struct dprint_error *error) {
    PyObject *errors = PyImport_ImportModule("tt_dprint._errors");
    if (errors == NULL) {
        return NULL;
    }
    PyObject *exception = PyObject_CallMethod(errors, "from_status", "iy", (int)error->status, error->message);
    if (exception != NULL) {
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
        Py_DECREF(exception);
    }
    Py_DECREF(errors);
    return NULL;
}

static PyMethodDef functions[] = {
    {.ml_name = "select", .ml_meth = module_select, .ml_flags = METH_VARARGS},
    {.ml_name = "diff_tensor", .ml_meth = module_diff_tensor, .ml_flags = METH_VARARGS},
    {.ml_name = "diff_runs", .ml_meth = module_diff_runs, .ml_flags = METH_VARARGS},
    {.ml_name = "await_readable", .ml_meth = module_await_readable, .ml_flags = METH_VARARGS},
    {0},
};

static struct PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "tt_dprint._native",
    .m_size = -1,
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__native(void) { /* NOLINT(readability-identifier-naming): Python chooses the name */
    PyObject *module = PyModule_Create(&definition);
    if (module == NULL) {
        return NULL;
    }
    record_type = PyType_FromSpec(&record_spec);
    PyObject *reader_type = record_type == NULL ? NULL : PyType_FromSpec(&reader_spec);
    if (PyModule_AddObjectRef(module, "Reader", reader_type) != 0 ||
        PyModule_AddObjectRef(module, "Record", record_type) != 0 ||
        PyModule_AddStringConstant(module, "version", dprint_version()) != 0) {
        Py_CLEAR(module);
    }
    Py_XDECREF(reader_type);
    return module;
}
