"""Python imports this as it starts, since `tt-dprint exec` puts this folder first on its path.

It leaves the path as it would have been, and then imports the module of this name that it has hidden. Any version of
Python may run it.
"""

import os
import sys

_folder = os.path.dirname(__file__)
try:
    if sys.hexversion >= 0x030A0000:
        import tt_dprint_inside

        tt_dprint_inside.install()
finally:
    sys.path[:] = [entry for entry in sys.path if entry != _folder]

_this_module = sys.modules.pop(__name__)  # Python 2 would clear it while it runs
# If there is no other, this raises the very error that Python expects then.
__import__(__name__)
