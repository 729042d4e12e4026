#!/bin/sh
# launch.sh FOLDER COMMAND...: under `exec`, passes its proxy to simulator.cpp, and gives tt-metal 0.59 the folder
# that it wants in the same variable.
[ -n "$TT_METAL_SIMULATOR" ] && export TEST_LIBTTSIM="$TT_METAL_SIMULATOR"
export TT_METAL_SIMULATOR="$1" TT_METAL_SLOW_DISPATCH_MODE=1 TT_METAL_LOGGER_LEVEL=error TT_UMD_LOGGER_LEVEL=error
shift
exec "$@"
