#include <dataflow_api.h>
