/* Has each Python of the command load python/inside. */
#pragma once

/*
 * What getenv() gives for PYTHONPATH: our folder, and then the real value, which may be null. An interpreter asks as
 * it starts. The environment itself stays as it is, so a script that sets the variable cannot drop our folder.
 */
char *python_path(char *value);
