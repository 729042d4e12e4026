/* Seeded specs and values, against {fmt}. */
#include <math.h>
#include <stdio.h>

#include "tests/decoder/fmt_oracle.h"
#include "tests/support/feed.h"
#include "tests/support/shell.h"
#include "util/random.h"

#define SPECS 6000
#define VALUES_PER_SPEC 12

struct spec {
    char align, sign, type;
    bool alternate, zero;
    int width, precision; /* -1: none */
};

static char pick(uint64_t *random, const char *choices) {
    return choices[random_below(random, (uint32_t)strlen(choices))];
}

/* A dot stands for none. */
static struct spec random_spec(uint64_t *random, const char *types) {
    return (struct spec){pick(random, "...<>^"),
                         pick(random, "....+- "),
                         pick(random, types),
                         random_below(random, 4) == 0,
                         random_below(random, 4) == 0,
                         random_below(random, 2) == 0 ? -1 : 1 + (int)random_below(random, 24),
                         random_below(random, 2) == 0 ? -1 : (int)random_below(random, 22)};
}

static void write_format(struct bytes *format, const struct spec *spec, char fill) {
    format->size = 0;
    bytes_append_string(format, "[{:");
    bytes_append(format, &fill, spec->align != '.' && fill != '.');
    bytes_append(format, &spec->align, spec->align != '.');
    bytes_append(format, &spec->sign, spec->sign != '.');
    bytes_append(format, "#", spec->alternate);
    bytes_append(format, "0", spec->zero);
    if (spec->width >= 0) {
        bytes_printf(format, "%d", spec->width);
    }
    if (spec->precision >= 0) {
        bytes_printf(format, ".%d", spec->precision);
    }
    bytes_append(format, &spec->type, spec->type != '.');
    bytes_append_string(format, "}]\n");
}

static uint64_t random_float(uint64_t *random, char type) {
    static const double notable[] = {0,   -0.0, 1,    0.5,  2.5,    9.5,   0.1,      1e-4,      1e-5, 999999.5,
                                     1e7, 1e15, 1e16, 1e22, 5e-324, 1e-45, INFINITY, -INFINITY, NAN};
    uint64_t bits = random_next(random);
    uint32_t kind = random_below(random, 3);
    double value = kind == 0 ? notable[random_below(random, COUNT_OF(notable))]
                             : (double)(int32_t)random_below(random, 2000000) / pow(10, random_below(random, 9));
    if (kind != 2) {
        memcpy(&bits, type == 'f' ? (void *)&(float){(float)value} : (void *)&value, type == 'f' ? 4 : 8);
    }
    return bits;
}

static uint64_t random_value(uint64_t *random, char type) {
    uint64_t bits = random_next(random) >> random_below(random, 64);
    bits = random_below(random, 2) == 0 ? bits : -bits;
    switch (type) {
    case 'f':
    case 'd':
        return random_float(random, type);
    case 'b':
        return (uint64_t)(int8_t)bits;
    case 'B':
        return (uint8_t)bits;
    case 'h':
        return (uint64_t)(int16_t)bits;
    case 'H':
        return (uint16_t)bits;
    case '?':
        return bits & 1;
    case 'c':
        return ' ' + bits % 95;
    default:
        return bits;
    }
}

/* tt-metal has {fmt} 11, and Debian 9. Where those two differ, the older one is no witness. */
static bool oracle_is_current(const struct spec *spec, char type, uint64_t bits) {
    if (fmt_oracle_version >= 110000) {
        return true;
    }
    bool is_float = type == 'f' || type == 'd';
    float single = 0;
    memcpy(&single, &bits, sizeof single);
    bool exponent_differs =
        type == 'f' && spec->type == '.' && spec->precision < 0 && fabsf(single) >= 1e7f && fabsf(single) < 1e16f;
    return !(spec->zero && spec->align != '.') &&
           !(is_float && (spec->alternate || spec->type == 'a' || spec->type == 'A')) && !exponent_differs &&
           !(type == 'c' && spec->sign != '.') && !(type == '?' && spec->type == 'c');
}

static void compare(uint64_t seed, const char *wire_types, const char *presentations, bool with_precision) {
    static const char *const strings[] = {"", "a", "two words", "µs and é", "tab\there \"quoted\" \\"};
    struct feed feed = {0};
    struct bytes format = {0};
    unsigned compared = 0;
    unsigned wrong = 0;
    feed_open(&feed, (struct dprint_printer_options){.prefix = DPRINT_PREFIX_NONE});
    for (int round = 0; round < SPECS && wrong < 10; round++) {
        char type = pick(&seed, wire_types);
        struct spec spec = random_spec(&seed, presentations);
        spec.precision = with_precision ? spec.precision : -1;
        write_format(&format, &spec, pick(&seed, "..*0 "));
        uint32_t id = feed_site(&feed, DPRINT_SITE_PRINT, (char[]){type, 0}, bytes_string(&format));
        const struct site *site = dictionary_find(decoder_dictionary(feed.decoder), id);
        for (int i = 0; i < VALUES_PER_SPEC && site->rival == NULL; i++) {
            char expected[1024];
            const char *string = strings[random_below(&seed, COUNT_OF(strings))];
            uint64_t bits = type == 's' ? 0x1000 : random_value(&seed, type);
            uint32_t words[16] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
            if (!oracle_is_current(&spec, type, bits) ||
                !fmt_oracle(format.data, type, bits, string, expected, sizeof expected)) {
                continue;
            }
            memcpy(words + 1, string, type == 's' ? strlen(string) + 1 : 0);
            feed.text.size = 0;
            feed_print(&feed, id, words, site->fixed_words + (type == 's' ? strlen(string) / 4 + 1 : 0));
            compared++;
            if (strcmp(feed_text(&feed), expected) != 0) {
                wrong++;
                cr_expect_fail("%c 0x%llx under %s{fmt} %swe    %s", type, (unsigned long long)bits, format.data,
                               expected, feed.text.data);
                break;
            }
        }
    }
    cr_expect_gt(compared, SPECS);
    feed_close(&feed);
    bytes_free(&format);
}

Test(format, integers) {
    compare(1, "bBhHiIqQ", "..dxXbBo", false);
}

Test(format, floats) {
    compare(2, "fd", "...eEfFgGaA", true);
}

Test(format, bools_and_characters) {
    compare(3, "?c", "...dxbsc?", false);
}

Test(format, strings) {
    compare(4, "s", "..s?", true);
}
