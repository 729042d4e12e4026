/*
 * A tensor of a ttnn program, as one chip held it. `tt-dprint exec --tensors` and `--find` record them, as records of
 * the type DPRINT_RECORD_TENSOR. Such a record has no source. Its `op` is the last that its call launched, or zero.
 *
 * A process's tensors come in the order in which they were read, and the chips of one tensor come together.
 * All that these calls give is valid for as long as the record is. They take any record, from any thread.
 */
#ifndef DPRINT_TENSOR_H
#define DPRINT_TENSOR_H

#include <dprint/record.h>

#define DPRINT_MAX_DIMENSIONS 16
#define DPRINT_MAX_TENSOR_INPUTS 64
#define DPRINT_MAX_OPERANDS 4

/* What the tensor is to its call. */
enum dprint_tensor_role {
    DPRINT_TENSOR_RESULT = 0,
    /*
     * A result that could not be read until later, as after a trace. The calls before it were not read either, so its
     * `inputs` are only those of their inputs that held a NaN or an infinity.
     */
    DPRINT_TENSOR_LATE_RESULT = 1,
    /*
     * An input that no call has returned. If it is a view of an earlier tensor, that is its one input. If an op that no
     * call launched may have made it, that input is zero.
     */
    DPRINT_TENSOR_INPUT = 2,
    /* An input that no longer held what it was recorded with. Its one input is that record. */
    DPRINT_TENSOR_OVERWRITTEN = 3,
    /* An input that nothing has written, as from ttnn.empty. Its values differ from run to run. */
    DPRINT_TENSOR_UNINITIALIZED = 4,
};

/* Some elements of one kind. An index counts the logical elements row by row, as NumPy's ravel() does. */
struct dprint_elements_found {
    uint64_t count;
    uint64_t first; /* an index, if there are any */
};

/* Of the logical elements: padding is left out. */
struct dprint_tensor_figures {
    double min, max, mean, deviation; /* of the finite ones; NaN if there is none */
    struct dprint_elements_found nan, infinity;
    uint64_t negative_infinities; /* how many of `infinity` */
    /* Of the values in their order. It depends on neither the layout, the sharding, the shape nor a float's width. */
    uint64_t checksum;
};

/* The NaNs or infinities of an element-wise result that its inputs did not have at the same position. */
struct dprint_new_elements {
    struct dprint_elements_found found;
    double operands[DPRINT_MAX_OPERANDS]; /* what the inputs held at the first */
};

/* No text is null. */
struct dprint_recorded_tensor {
    uint32_t rank, chip;
    uint32_t shard, shard_count; /* which of the tensor's chips this is, in the order of the mesh */
    uint64_t number;             /* counts a process's tensors from 1. It is the same on each chip */
    enum dprint_tensor_role role;
    uint32_t index; /* among its call's results, or for an input among the tensors that the call was given */

    /* The ttnn call. */
    uint64_t call_number;        /* counts a process's calls from 1 */
    const char *call;            /* "ttnn.matmul" */
    const char *line;            /* "model.py:41" */
    const char *callers;         /* of that line, innermost first, as in "model.py:90\nmain.py:7" */
    const char *label;           /* of the latest mark */
    const char *test;            /* the pytest test that was running */
    uint32_t first_op, op_count; /* the ops that it launched. None are given if calls of two threads overlapped */
    const char *op_names;        /* of those, with commas between; only of the last 16 */
    bool is_element_wise;        /* each element depends only on those of the inputs at its position */
    bool crosses_chips;          /* its result on one chip may come from its inputs on another */
    bool leaves_parts_unwritten; /* of its result, which then has there whatever the memory held */
    bool was_given_nan, was_given_infinity; /* as a number, such as a fill value */

    /* The `number` of each input, in the order of the arguments. Zero stands for one that could not be read. */
    uint32_t input_count;
    uint64_t inputs[DPRINT_MAX_TENSOR_INPUTS];
    uint64_t previous; /* what the memory held before, if the call may have left some of that; or zero */

    uint32_t dimensions;
    uint32_t shape[DPRINT_MAX_DIMENSIONS]; /* the logical one, on this chip */
    uint64_t element_count;
    const char *dtype;      /* as ttnn spells it: "bfloat16", "bfloat8_b" */
    const char *numpy_type; /* the one that holds every element exactly: "f4", "u2" */
    const char *layout;     /* "tile" or "row_major" */
    const char *memory;     /* "DRAM", "L1 height-sharded 32x384 on 4 cores", or "host" for an input */

    struct dprint_tensor_figures figures;
    bool has_elements; /* else only the figures were kept */

    /* Not zero if an element-wise result has been compared with its inputs, position by position. */
    uint32_t operand_count;
    struct dprint_new_elements new_nan, new_infinity; /* a NaN in an input also accounts for an infinity */

    uint32_t wanted; /* what --find looks for: bits of enum dprint_found */
    bool is_listed;  /* --tensors has asked for it */
};

/* Returns false if the record is not a tensor's. */
DPRINT_API bool dprint_record_tensor(const struct dprint_record *record, struct dprint_recorded_tensor *tensor);

/*
 * Stores up to `capacity` of the logical elements, from the index `first` on, and returns how many. That is zero at
 * their end, and if they were not kept. A piece costs the same wherever it lies, so a loop needs little memory.
 */
DPRINT_API size_t dprint_tensor_elements(const struct dprint_record *record, uint64_t first, double *values,
                                         size_t capacity);

/* The same, with each element as the tensor's `numpy_type`. */
DPRINT_API size_t dprint_tensor_items(const struct dprint_record *record, uint64_t first, void *items, size_t capacity);

enum dprint_unread_reason {
    DPRINT_UNREAD_NO_CALL = 0, /* no Python call that we follow launched them */
    DPRINT_UNREAD_TRACE = 1,
    DPRINT_UNREAD_SUB_DEVICES = 2,
    DPRINT_UNREAD_MAY_WAIT = 3, /* for work that the script had yet to start */
    DPRINT_UNREAD_GRAPH = 4,    /* ttnn was capturing a graph */
    DPRINT_UNREAD_FAILED = 5,
};

struct dprint_unread_ops {
    enum dprint_unread_reason reason;
    uint32_t first_op, op_count;
};

/*
 * When a process has ended, notices say which of its ops' results were not read. This gives such a notice's range with
 * this index, or returns false, as it does for any other record. The record's `process` is theirs.
 */
DPRINT_API bool dprint_record_unread_ops(const struct dprint_record *record, size_t index,
                                         struct dprint_unread_ops *ops);

#endif
