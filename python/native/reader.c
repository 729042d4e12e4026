/* A reader, a filter, and a printer that gives the records which JSON would show. */
#include "python/native/native.h"

#define RECORDS_PER_SIGNAL_CHECK 4096u

struct reader_object {
    PyObject base;
    struct dprint_reader *reader; /* null after the end */
    struct dprint_filter *filter;
    struct dprint_printer *printer;
    PyObject *record_class;
    PyObject *ready; /* a list: one record of the capture may complete several */
    Py_ssize_t next_ready;
    struct dprint_error failure; /* to raise after the last record */
};

struct dprint_filter *filter_from_conditions(PyObject *conditions) {
    struct dprint_error error;
    struct dprint_filter *filter = dprint_filter_create(&error);
    if (filter == NULL) {
        raise_error(&error);
    }
    for (Py_ssize_t i = 0; PyErr_Occurred() == NULL && i < PyList_Size(conditions); i++) {
        const char *key = NULL;
        const char *value = NULL;
        if (PyArg_ParseTuple(PyList_GetItem(conditions, i), "ss", &key, &value) &&
            !dprint_filter_add(filter, key, value, &error)) {
            raise_error(&error);
        }
    }
    if (PyErr_Occurred() != NULL) {
        dprint_filter_destroy(filter);
        return NULL;
    }
    return filter;
}

PyObject *module_select(PyObject *module, PyObject *arguments) {
    PyObject *records = NULL;
    PyObject *conditions = NULL;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O!O!", &PyList_Type, &records, &PyList_Type, &conditions)) {
        return NULL;
    }
    struct dprint_filter *filter = filter_from_conditions(conditions);
    PyObject *kept = filter == NULL ? NULL : PyList_New(0);
    for (Py_ssize_t i = 0; kept != NULL && i < PyList_Size(records); i++) {
        PyObject *item = PyList_GetItem(records, i);
        const struct dprint_record *record = record_unwrap(item);
        if (record == NULL || (dprint_filter_keeps(filter, record) && PyList_Append(kept, item) != 0)) {
            Py_CLEAR(kept);
        }
    }
    dprint_filter_destroy(filter);
    return kept;
}

static bool keep(void *context, const struct dprint_record *record) {
    return dprint_filter_keeps(((struct reader_object *)context)->filter, record);
}

/* On failure Python's exception is set, and stands in for the error. */
static bool take(void *context, const struct dprint_record *record, struct dprint_error *error) {
    struct reader_object *self = context;
    PyObject *object = record_wrap((PyTypeObject *)self->record_class, record);
    bool ok = object != NULL && PyList_Append(self->ready, object) == 0;
    (void)error;
    Py_XDECREF(object);
    return ok;
}

static void close_capture(struct reader_object *self) {
    dprint_printer_destroy(self->printer);
    dprint_filter_destroy(self->filter);
    dprint_reader_close(self->reader);
    self->printer = NULL;
    self->filter = NULL;
    self->reader = NULL;
}

static void destroy(PyObject *object) {
    struct reader_object *self = (struct reader_object *)object;
    PyTypeObject *type = Py_TYPE(object);
    close_capture(self);
    Py_XDECREF(self->record_class);
    Py_XDECREF(self->ready);
    PyObject_Free(object);
    Py_DECREF(type);
}

static bool open_paths(struct reader_object *self, PyObject *paths, const struct dprint_reader_options *options) {
    struct dprint_error error;
    size_t count = (size_t)PyList_Size(paths);
    SCOPED_MEMORY char **names = calloc(count + 1, sizeof *names);
    if (names == NULL) {
        PyErr_NoMemory();
        return false;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = PyBytes_AsStringAndSize(PyList_GetItem(paths, (Py_ssize_t)i), &names[i], NULL) == 0;
    }
    if (ok) {
        self->reader = dprint_reader_open((const char *const *)names, count, options, &error);
        if (self->reader == NULL) {
            raise_error(&error);
        }
    }
    return self->reader != NULL;
}

static bool open_printer(struct reader_object *self, PyObject *conditions, const char *pattern, bool launches) {
    struct dprint_error error;
    self->filter = filter_from_conditions(conditions);
    if (self->filter == NULL) {
        return false;
    }
    struct dprint_printer_options options = {
        .size = sizeof options,
        .output = DPRINT_OUTPUT_RECORDS,
        .take = take,
        .keep = dprint_filter_is_empty(self->filter) ? NULL : keep,
        .context = self,
        .pattern = pattern,
        .show_launches = launches,
    };
    self->printer = dprint_printer_create(&options, &error);
    if (self->printer == NULL) {
        raise_error(&error);
    }
    return self->printer != NULL;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"record_class", "paths", "conditions", "pattern", "sort", "follow", "launches", NULL};
    PyObject *record_class = NULL;
    PyObject *paths = NULL;
    PyObject *conditions = NULL;
    const char *pattern = NULL;
    int sort = 0;
    int follow = 0;
    int launches = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O!O!O!|$zppp", names, &PyType_Type, &record_class,
                                     &PyList_Type, &paths, &PyList_Type, &conditions, &pattern, &sort, &follow,
                                     &launches)) {
        return NULL;
    }
    if (!PyType_IsSubtype((PyTypeObject *)record_class, (PyTypeObject *)record_type)) {
        PyErr_SetString(PyExc_TypeError, "expected a subclass of Record");
        return NULL;
    }
    PyObject *object = PyType_GenericAlloc(type, 0);
    if (object == NULL) {
        return NULL;
    }
    struct reader_object *self = (struct reader_object *)object;
    struct dprint_reader_options options = {.size = sizeof options, .follow = follow != 0, .sort_by_time = sort != 0};
    self->record_class = Py_NewRef(record_class);
    self->ready = PyList_New(0);
    if (self->ready == NULL || !open_printer(self, conditions, pattern, launches != 0) ||
        !open_paths(self, paths, &options)) {
        Py_CLEAR(object);
    }
    return object;
}

/* Takes one record of the capture. Returns false if none is there yet, or with an exception. */
static bool advance(struct reader_object *self) {
    const struct dprint_record *record = NULL;
    struct dprint_error error;
    enum dprint_next next = dprint_reader_next(self->reader, &record, &self->failure);
    if (next == DPRINT_NEXT_PENDING) {
        return false;
    }
    bool ok = next == DPRINT_NEXT_RECORD ? dprint_printer_put(self->printer, record, &error)
                                         : dprint_printer_finish(self->printer, &error);
    if (!ok && PyErr_Occurred() == NULL) {
        raise_error(&error);
    }
    if (!ok || next != DPRINT_NEXT_RECORD) {
        close_capture(self);
    }
    return ok;
}

static PyObject *end_iteration(struct reader_object *self) {
    if (self->failure.status != DPRINT_OK) {
        raise_error(&self->failure);
        self->failure.status = DPRINT_OK;
    }
    return NULL;
}

static PyObject *next_record(PyObject *object) {
    struct reader_object *self = (struct reader_object *)object;
    for (uint32_t count = 1; self->next_ready == PyList_Size(self->ready); count++) {
        if (PyList_SetSlice(self->ready, 0, self->next_ready, NULL) != 0) {
            return NULL;
        }
        self->next_ready = 0;
        if (self->reader == NULL) {
            return end_iteration(self);
        }
        /* A filter may leave out millions of records in a row, and Ctrl-C must still work. */
        if (!advance(self) || (count % RECORDS_PER_SIGNAL_CHECK == 0 && PyErr_CheckSignals() != 0)) {
            return NULL;
        }
    }
    return Py_NewRef(PyList_GetItem(self->ready, self->next_ready++));
}

static PyObject *close_reader(PyObject *object, PyObject *unused) {
    struct reader_object *self = (struct reader_object *)object;
    (void)unused;
    close_capture(self);
    self->next_ready = PyList_Size(self->ready);
    self->failure.status = DPRINT_OK;
    return Py_NewRef(Py_None);
}

static PyMethodDef methods[] = {
    {.ml_name = "close", .ml_meth = close_reader, .ml_flags = METH_NOARGS},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, create},           {Py_tp_dealloc, destroy}, {Py_tp_iter, PyObject_SelfIter},
    {Py_tp_iternext, next_record}, {Py_tp_methods, methods}, {0},
};

PyType_Spec reader_spec = {
    .name = "tt_dprint._native.Reader",
    .basicsize = sizeof(struct reader_object),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
