/* A make-believe install that also has a library, for scripts that `import metal`. */
#pragma once

#include "tests/metal/install.h"

static inline void make_install_with_library(void) {
    make_install();
    sh_ok("cc -shared -fPIC -Wl,-soname,libtt_metal.so $SOURCE/tests/metal/fake_metal.c -o metal/libtt_metal.so");
    put_file("metal.py", "import ctypes, os\n"
                         "library = ctypes.CDLL(os.path.dirname(os.path.abspath(__file__)) + '/metal/libtt_metal.so')\n"
                         "library.metal_read.restype = ctypes.c_char_p\n"
                         "def read(name): return (library.metal_read(name.encode()) or b'unset').decode()\n"
                         "open_chips = library.metal_open\n");
    allow_message("the command built no kernel");
}
