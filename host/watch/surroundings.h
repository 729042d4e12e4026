/* What a report needs beyond the stuck RISCs themselves. It is read once, when a snapshot is to be reported. */
#pragma once

#include "host/watch/reader.h"

/* For each of the snapshot's chips: semaphores on other cores, the NoCs' latest commands, arguments and links. */
void read_surroundings(struct hang_reader *reader, struct snapshot *snapshot);
