/* Where chips lie, from the files that tt-metal writes under generated/. Chips have tt-metal's numbers here. */
#pragma once

#include "util/bytes.h"
#include "util/vector.h"

struct mesh_place {
    uint32_t chip;
    uint32_t first, second; /* a row and a column; or for a fabric node, its mesh and its number there */
};
typedef VECTOR(struct mesh_place) mesh_place_vector;

/* Each takes a file's text, and appends what it finds. */

/* The user's mesh, from the inspector's mesh_devices_log.yaml. A chip has its place in the latest whole mesh. */
void mesh_parse_opened(const char *text, mesh_place_vector *places);

/* The system's mesh, from physical_chip_mesh_coordinate_mapping_*.yaml. */
void mesh_parse_system(const char *text, mesh_place_vector *places);

/* The fabric's nodes on this host, from asic_to_fabric_node_mapping_*.yaml. */
void mesh_parse_nodes(const char *text, const char *host, mesh_place_vector *places);

/* The last place of that chip, or null. */
const struct mesh_place *mesh_find_chip(const mesh_place_vector *places, uint32_t chip);
