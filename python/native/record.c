/* A record owns a copy of the library's, and makes each Python value only when it is asked for. */
#include "python/native/native.h"

struct record_object {
    PyObject base;
    struct dprint_record *copy;
};

static const struct dprint_record *record_in(PyObject *self) {
    return ((struct record_object *)self)->copy;
}

PyObject *record_wrap(PyTypeObject *type, const struct dprint_record *record) {
    struct dprint_record *copy = dprint_record_copy(record);
    if (copy == NULL) {
        return PyErr_NoMemory();
    }
    PyObject *self = PyType_GenericAlloc(type, 0);
    if (self == NULL) {
        dprint_record_free(copy);
        return NULL;
    }
    ((struct record_object *)self)->copy = copy;
    return self;
}

const struct dprint_record *record_unwrap(PyObject *object) {
    if (!PyObject_TypeCheck(object, (PyTypeObject *)record_type)) {
        PyErr_SetString(PyExc_TypeError, "expected a Record");
        return NULL;
    }
    return record_in(object);
}

static void destroy(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    dprint_record_free(((struct record_object *)self)->copy);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

static PyObject *none(void) {
    return Py_NewRef(Py_None);
}

static PyObject *string_of(const char *bytes, size_t size) {
    return PyUnicode_DecodeUTF8(bytes, (Py_ssize_t)size, "replace");
}

static PyObject *name_of(const char *name) {
    return name == NULL ? none() : string_of(name, strlen(name));
}

/* `write` is one of the library's calls that behave as snprintf() does. */
static PyObject *string_from(size_t (*write)(const struct dprint_record *, char *, size_t),
                             const struct dprint_record *record) {
    char usual[512];
    size_t size = write(record, usual, sizeof usual);
    if (size < sizeof usual) {
        return string_of(usual, size);
    }
    SCOPED_MEMORY char *large = size == SIZE_MAX ? NULL : malloc(size + 1);
    bool written = large != NULL && write(record, large, size + 1) == size;
    return written ? string_of(large, size) : PyErr_NoMemory();
}

/* Whether JSON has a number in place of text. */
static bool is_only_a_count(const struct dprint_record *record) {
    return record->type == DPRINT_RECORD_RAISE || record->type == DPRINT_RECORD_WAIT ||
           record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_STALL ||
           record->type == DPRINT_RECORD_LAUNCH;
}

/* The JSON of the argument says what the rest are, so the subclass makes those. `place` is its place in `args`. */
static PyObject *argument_of(PyObject *self, const struct dprint_value *value, size_t index, Py_ssize_t place) {
    switch (value->type) {
    case DPRINT_VALUE_SIGNED:
        return PyLong_FromLongLong(value->as.integer);
    case DPRINT_VALUE_UNSIGNED:
    case DPRINT_VALUE_POINTER:
        return PyLong_FromUnsignedLongLong(value->as.natural);
    case DPRINT_VALUE_FLOAT:
    case DPRINT_VALUE_DOUBLE:
        return PyFloat_FromDouble(value->as.real);
    case DPRINT_VALUE_BOOL:
        return PyBool_FromLong(value->as.natural != 0);
    case DPRINT_VALUE_CHAR:
        return string_of(&(char){(char)value->as.natural}, 1);
    case DPRINT_VALUE_STRING:
        if (value->as.string.bytes != NULL) {
            return string_of(value->as.string.bytes, value->as.string.size);
        }
        break;
    default:
        break;
    }
    return PyObject_CallMethod(self, "_argument", "nn", (Py_ssize_t)index, place);
}

static PyObject *arguments_of(PyObject *self) {
    PyObject *list = PyList_New(0);
    struct dprint_value value;
    for (size_t i = 0; list != NULL && dprint_record_argument(record_in(self), i, &value); i++) {
        if (value.type == DPRINT_VALUE_OTHER && value.as.only_formats) {
            continue;
        }
        PyObject *argument = argument_of(self, &value, i, PyList_Size(list));
        if (argument == NULL || PyList_Append(list, argument) != 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(argument);
    }
    return list;
}

static bool has_arguments(const struct dprint_record *record) {
    return record->type == DPRINT_RECORD_PRINT || record->type == DPRINT_RECORD_ASSERT ||
           record->type == DPRINT_RECORD_SPAN;
}

static bool has_chip(const struct dprint_record *record) {
    return record->source != NULL || record->type == DPRINT_RECORD_TENSOR;
}

static uint32_t rank_of(const struct dprint_record *record) {
    struct dprint_recorded_tensor tensor;
    if (record->source != NULL) {
        return record->source->rank;
    }
    return dprint_record_tensor(record, &tensor) ? tensor.rank : 0;
}

static uint32_t chip_of(const struct dprint_record *record) {
    struct dprint_recorded_tensor tensor;
    if (record->source != NULL) {
        return record->source->core.chip;
    }
    return dprint_record_tensor(record, &tensor) ? tensor.chip : 0;
}

/* clang-format off */
/* ATTRIBUTE(name, when it is not None, its value) */
#define ATTRIBUTES(ATTRIBUTE) \
    ATTRIBUTE(type,      true,                     name_of(dprint_record_type_name(record))) \
    ATTRIBUTE(rank,      has_chip(record),         PyLong_FromUnsignedLong(rank_of(record))) \
    ATTRIBUTE(host,      record->source != NULL,   name_of(record->source->host)) \
    ATTRIBUTE(chip,      has_chip(record),         PyLong_FromUnsignedLong(chip_of(record))) \
    ATTRIBUTE(core,      record->source != NULL,   Py_BuildValue("(II)", record->source->core.x, record->source->core.y)) \
    ATTRIBUTE(core_type, record->source != NULL,   name_of(dprint_core_type_name(record->source->core.type))) \
    ATTRIBUTE(risc,      record->source != NULL,   name_of(record->source->risc_name)) \
    ATTRIBUTE(launch,    record->source != NULL,   PyLong_FromUnsignedLong(record->launch)) \
    ATTRIBUTE(cycle,     record->source != NULL,   PyLong_FromUnsignedLongLong(record->cycle)) \
    ATTRIBUTE(time_ns,   has_chip(record),         PyLong_FromLongLong(dprint_record_time_ns(record))) \
    ATTRIBUTE(process,   record->process != 0,     PyLong_FromUnsignedLong(record->process)) \
    ATTRIBUTE(op,        record->op != 0,          PyLong_FromUnsignedLong(record->op)) \
    ATTRIBUTE(op_name,   true,                     name_of(record->op_name)) \
    ATTRIBUTE(op_call,   true,                     name_of(record->op_call)) \
    ATTRIBUTE(op_label,  true,                     name_of(record->op_label)) \
    ATTRIBUTE(kernel,    true,                     name_of(record->kernel)) \
    ATTRIBUTE(file,      record->site != NULL,     name_of(record->site->file)) \
    ATTRIBUTE(line,      record->site != NULL,     PyLong_FromUnsignedLong(record->site->line)) \
    ATTRIBUTE(text,      !is_only_a_count(record), string_from(dprint_record_text, record)) \
    ATTRIBUTE(args,      has_arguments(record),    arguments_of(self))
/* clang-format on */

#define DEFINE_GETTER(name, present, value) \
    static PyObject *get_##name(PyObject *self, void *unused) { \
        const struct dprint_record *record = record_in(self); \
        (void)unused; \
        return (present) ? (value) : none(); \
    }
ATTRIBUTES(DEFINE_GETTER)

static PyObject *json(PyObject *self, PyObject *unused) {
    (void)unused;
    return string_from(dprint_record_json, record_in(self));
}

static PyObject *elements(PyObject *self, PyObject *argument) {
    size_t index = PyLong_AsSize_t(argument);
    struct dprint_value value;
    if (PyErr_Occurred() != NULL) {
        return NULL;
    }
    if (!dprint_record_argument(record_in(self), index, &value) || value.type != DPRINT_VALUE_ELEMENTS ||
        value.as.elements.format == NULL) {
        return none();
    }
    size_t count = (size_t)value.as.elements.rows * value.as.elements.columns;
    PyObject *doubles = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(double)));
    if (doubles == NULL) {
        return NULL;
    }
    dprint_record_elements(record_in(self), index, (double *)(void *)PyByteArray_AsString(doubles), count);
    return Py_BuildValue("N(II)s", doubles, value.as.elements.rows, value.as.elements.columns, value.as.elements.dtype);
}

static PyObject *tensor_items(PyObject *self, PyObject *unused) {
    struct dprint_recorded_tensor tensor;
    (void)unused;
    if (!dprint_record_tensor(record_in(self), &tensor) || !tensor.has_elements) {
        return none();
    }
    const size_t item_bytes = (size_t)(tensor.numpy_type[1] - '0');
    PyObject *items = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(tensor.element_count * item_bytes));
    if (items == NULL) {
        return NULL;
    }
    dprint_tensor_items(record_in(self), 0, PyByteArray_AsString(items), tensor.element_count);
    return Py_BuildValue("Ns", items, tensor.numpy_type);
}

#define LIST_GETTER(attribute, present, value) {.name = #attribute, .get = get_##attribute},
static PyGetSetDef getters[] = {ATTRIBUTES(LIST_GETTER){0}};

static PyMethodDef methods[] = {
    {.ml_name = "_json", .ml_meth = json, .ml_flags = METH_NOARGS},
    {.ml_name = "_elements", .ml_meth = elements, .ml_flags = METH_O},
    {.ml_name = "_tensor_items", .ml_meth = tensor_items, .ml_flags = METH_NOARGS},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, destroy},
    {Py_tp_getset, getters},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec record_spec = {
    .name = "tt_dprint._native.Record",
    .basicsize = sizeof(struct record_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = slots,
};
