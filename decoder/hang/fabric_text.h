/* Sentences about the fabric's routers and muxes. */
#pragma once

#include "decoder/hang/telling.h"

void tell_router_ended(const struct telling *telling);
void tell_no_connection(const struct telling *telling);
void tell_link(const struct telling *telling);
void tell_not_ready(const struct telling *telling);
void tell_lone_mux(const struct telling *telling);
void tell_header_pool(const struct telling *telling);
