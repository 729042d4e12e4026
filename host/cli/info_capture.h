/* `info CAPTURE...`: what captures hold. */
#pragma once

/* `paths` ends in null. Returns the exit status. */
int info_describe_captures(char *const *paths);
