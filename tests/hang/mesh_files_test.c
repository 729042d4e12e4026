/* The files in which tt-metal says where its chips lie. */
#include "host/exec/mesh_files.h"
#include "tests/support/shell.h"

static mesh_place_vector places;

static void forget_places(void) {
    VECTOR_FREE(&places);
}

TestSuite(mesh_files, .fini = forget_places);

static const char *place_of(uint32_t chip) {
    const struct mesh_place *place = mesh_find_chip(&places, chip);
    return place == NULL ? "none" : text_of("%u,%u", place->first, place->second);
}

Test(mesh_files, a_chip_has_its_place_in_the_latest_whole_mesh) {
    mesh_parse_opened("- mesh_device_created:\n    mesh_id: 0\n    devices: [0, 2]\n    shape: [1, 2]\n"
                      "- mesh_device_created:\n    mesh_id: 1\n    devices: [1, 0, 2, 3]\n    shape: [2, 2]\n"
                      "- mesh_device_created:\n    parent_mesh_id: 1\n    devices: [3]\n    shape: [1, 1]\n"
                      "- mesh_device_created:\n    devices: [4]\n    shape: [4, 8]\n"
                      "- mesh_device_created:\n    devices: [5]\n    shape: [1, 0",
                      &places);
    cr_expect_str_eq(place_of(0), "0,1");
    cr_expect_str_eq(place_of(3), "1,1");
    cr_expect_str_eq(place_of(4), "none");
    cr_expect_str_eq(place_of(5), "none");
}

Test(mesh_files, the_systems_mesh_has_a_line_for_each_chip) {
    mesh_parse_system("chips:\n  0: [0, 0]\n  12: [1, 0]", &places);
    cr_expect_str_eq(place_of(12), "1,0");
    cr_expect_eq(places.count, 2);
}

Test(mesh_files, only_this_hosts_nodes_count) {
#define HOST \
    "    - hostname: %s\n      mesh:\n        - chips:\n            - umd_chip_id: 1\n" \
    "              fabric_node_id:\n                mesh_id: %u\n                chip_id: 6\n"
    mesh_parse_nodes(text_of("%s%s", text_of(HOST, "a", 2), text_of(HOST, "ab", 3)), "a", &places);
    cr_expect_str_eq(place_of(1), "2,6");
}
