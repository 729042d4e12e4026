/* The two comparisons. Each returns its result as JSON. */
#include "python/native/native.h"

#define MAX_DIMENSIONS 64 /* as in NumPy */

/* Takes the comparison over. */
static PyObject *result_of(struct dprint_diff *diff, const struct dprint_error *error) {
    if (diff == NULL) {
        return raise_error(error);
    }
    const size_t size = dprint_diff_json(diff, NULL, 0);
    PyObject *result = size == SIZE_MAX ? PyErr_NoMemory() : PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (result != NULL && dprint_diff_json(diff, PyBytes_AsString(result), size + 1) != size) {
        Py_DECREF(result);
        result = PyErr_NoMemory();
    }
    dprint_diff_destroy(diff);
    return result;
}

/* A converter for PyArg_ParseTuple(), from (atol, rtol, pcc or None, also_elements). */
static int parse_options(PyObject *tuple, void *result) {
    struct dprint_diff_options *options = result;
    PyObject *pcc = NULL;
    int also_elements = 0;
    *options = (struct dprint_diff_options){.size = sizeof *options};
    if (!PyArg_ParseTuple(tuple, "ddOp", &options->atol, &options->rtol, &pcc, &also_elements)) {
        return 0;
    }
    options->also_elements = also_elements != 0;
    options->has_pcc = pcc != Py_None;
    if (options->has_pcc) {
        options->pcc = PyFloat_AsDouble(pcc);
    }
    return PyErr_Occurred() == NULL;
}

static bool parse_shape(PyObject *tuple, size_t shape[MAX_DIMENSIONS], size_t *dimensions) {
    *dimensions = (size_t)PyTuple_Size(tuple);
    if (*dimensions > MAX_DIMENSIONS) {
        PyErr_SetString(PyExc_ValueError, "the array has too many dimensions");
        return false;
    }
    for (size_t i = 0; i < *dimensions && PyErr_Occurred() == NULL; i++) {
        shape[i] = PyLong_AsSize_t(PyTuple_GetItem(tuple, (Py_ssize_t)i));
    }
    return PyErr_Occurred() == NULL;
}

PyObject *module_diff_tensor(PyObject *module, PyObject *arguments) {
    struct dprint_diff_input run = {.size = sizeof run};
    size_t shape[MAX_DIMENSIONS];
    struct dprint_tensor golden = {.size = sizeof golden, .shape = shape};
    struct dprint_diff_options options;
    struct dprint_error error;
    PyObject *shape_tuple = NULL;
    PyObject *conditions = NULL;
    Py_ssize_t data_size = 0;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "yy#sO!O!O&", &run.capture_path, &golden.data, &data_size, &golden.dtype,
                          &PyTuple_Type, &shape_tuple, &PyList_Type, &conditions, parse_options, &options) ||
        !parse_shape(shape_tuple, shape, &golden.dimensions)) {
        return NULL;
    }
    run.filter = filter_from_conditions(conditions);
    if (run.filter == NULL) {
        return NULL;
    }
    PyThreadState *state = PyEval_SaveThread();
    struct dprint_diff *diff = dprint_diff_tensor(&run, &golden, &options, &error);
    PyEval_RestoreThread(state);
    dprint_filter_destroy(run.filter);
    return result_of(diff, &error);
}

PyObject *module_diff_runs(PyObject *module, PyObject *arguments) {
    struct dprint_diff_input expected = {.size = sizeof expected};
    struct dprint_diff_input run = {.size = sizeof run};
    struct dprint_diff_options options;
    struct dprint_error error;
    PyObject *conditions = NULL;
    PyObject *result = NULL;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "yyO!O&", &expected.capture_path, &run.capture_path, &PyList_Type, &conditions,
                          parse_options, &options)) {
        return NULL;
    }
    expected.filter = filter_from_conditions(conditions);
    run.filter = expected.filter == NULL ? NULL : filter_from_conditions(conditions);
    if (run.filter != NULL) {
        PyThreadState *state = PyEval_SaveThread();
        struct dprint_diff *diff = dprint_diff_runs(&expected, &run, &options, &error);
        PyEval_RestoreThread(state);
        result = result_of(diff, &error);
    }
    dprint_filter_destroy(expected.filter);
    dprint_filter_destroy(run.filter);
    return result;
}
