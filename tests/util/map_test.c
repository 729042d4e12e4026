#include <criterion/criterion.h>

#include "util/map.h"
#include "util/scoped.h"

enum { KEYS = 5000 };

/* They differ only in their high bits, as addresses and packed ids do. */
static uint64_t key_of(uint64_t i) {
    return i << 40;
}

Test(map, values_start_zeroed_and_keep_their_address_and_order) {
    SCOPED(map) map = {0};
    static uint64_t *values[KEYS];
    for (uint64_t i = 0; i < KEYS; i++) {
        uint64_t key = key_of(i);
        cr_assert_null(MAP_FIND(&map, &key));
        values[i] = MAP_SLOT(&map, &key, uint64_t);
        cr_assert_eq(*values[i], 0);
        *values[i] = i;
    }
    uint64_t next = 0;
    MAP_FOR(uint64_t, value, &map) {
        uint64_t key = key_of(next);
        cr_assert(value == values[next] && *value == next);
        cr_assert(MAP_FIND(&map, &key) == value && MAP_SLOT(&map, &key, uint64_t) == value);
        next++;
    }
    cr_expect(next == KEYS && map_count(&map) == KEYS);
}

Test(map, a_key_is_copied_and_is_not_its_own_prefix) {
    SCOPED(map) map = {0};
    char key[] = "reader";
    const void *value = map_slot(&map, key, sizeof key, 0);
    key[0] = 'l';
    cr_expect_str_eq(map_key(value), "reader");
    cr_expect_eq(map_find(&map, "reader", sizeof key), value);
    cr_expect_null(map_find(&map, "reader", 4));
}
