// The one argument of DPRINT_MATH and its like is a format or a statement, and the preprocessor cannot tell which.
// So it is compiled as a statement. If that has the value of a string, the format is read from its spelling.
#ifndef DPRINT_KERNEL_SPELLING_HPP
#define DPRINT_KERNEL_SPELLING_HPP

#include <dprint/kernel/print.hpp>

namespace dprint_ {

// The bytes of adjacent string literals.
template <uint32_t Capacity>
class literal_reader {
public:
    char bytes[Capacity] = {};
    uint32_t size = 0;
    bool is_literal = true;

    constexpr literal_reader(text spelling) : cursor{spelling.bytes, spelling.size, 0} {
        while (is_literal && cursor.at < cursor.size) {
            if (dprint_format_take(&cursor, "\"") != 0) {
                read_plain();
            } else if (dprint_format_take(&cursor, "R") != 0 && dprint_format_take(&cursor, "\"") != 0) {
                read_raw();
            } else {
                is_literal = dprint_format_take(&cursor, " ") != 0;
            }
        }
    }

private:
    dprint_format_cursor cursor;

    constexpr void add(uint32_t byte) {
        bytes[size++] = static_cast<char>(byte);
    }

    constexpr char take() {
        return cursor.text[cursor.at++];
    }

    constexpr uint32_t take_number(uint32_t base, uint32_t most_digits) {
        uint32_t number = 0;
        for (char digit = 0; most_digits != 0; most_digits--) {
            digit = dprint_format_take(&cursor, base == 8 ? "01234567" : "0123456789abcdefABCDEF");
            if (digit == 0) {
                break;
            }
            number = number * base + static_cast<uint32_t>(digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10);
        }
        return number;
    }

    constexpr void add_utf8(uint32_t code) {
        const uint32_t more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        add((more == 0 ? 0 : 0xFF80u >> more) | code >> 6 * more);
        for (uint32_t left = more; left != 0; left--) {
            add(0x80 | (code >> 6 * (left - 1) & 0x3F));
        }
    }

    constexpr void read_escape() {
        if (dprint_is_one_of(dprint_format_peek(&cursor, 0), "01234567")) {
            return add(take_number(8, 3));
        }
        const char letter = take();
        if (letter == 'x') {
            return add(take_number(16, cursor.size));
        }
        if (letter == 'u' || letter == 'U') {
            return add_utf8(take_number(16, letter == 'u' ? 4 : 8));
        }
        for (const char *pair = "a\ab\be\033f\fn\nr\rt\tv\v"; *pair != 0; pair += 2) {
            if (pair[0] == letter) {
                return add(static_cast<uint8_t>(pair[1]));
            }
        }
        add(static_cast<uint8_t>(letter));
    }

    constexpr void read_plain() {
        for (char next = take(); next != '"'; next = take()) {
            next == '\\' ? read_escape() : add(static_cast<uint8_t>(next));
        }
    }

    constexpr void read_raw() {
        const uint32_t delimiter = cursor.at;
        while (take() != '(') {
        }
        const uint32_t length = cursor.at - 1 - delimiter;
        while (!at_raw_end(delimiter, length)) {
            add(static_cast<uint8_t>(take()));
        }
        cursor.at += length + 2;
    }

    constexpr bool at_raw_end(uint32_t delimiter, uint32_t length) const {
        bool matches = dprint_format_peek(&cursor, 0) == ')' && dprint_format_peek(&cursor, length + 1) == '"';
        for (uint32_t i = 0; matches && i < length; i++) {
            matches = dprint_format_peek(&cursor, 1 + i) == cursor.text[delimiter + i];
        }
        return matches;
    }
};

template <char... Bytes>
inline constexpr char stored_text[] = {Bytes..., 0};

template <class Origin, uint32_t... I>
DPRINT_ALWAYS_ void print_spelled(Origin site, indices<I...>) {
    constexpr literal_reader<sizeof...(I)> format(site().format);
    static_assert(format.is_literal, "the format must be a string literal");
    print([=] {
        return origin{DPRINT_SITE_PRINT, site().file, site().line, {stored_text<format.bytes[I]...>, format.size}};
    });
}

// The left operand of a comma. Its origin has the spelling of the right one in place of a format.
template <class Origin>
struct spelled {
    Origin site;
};

template <class Origin>
DPRINT_ALWAYS_ spelled<Origin> spell(Origin site) {
    return {site};
}

template <class Origin>
DPRINT_ALWAYS_ void print_spelled(Origin site) {
    print_spelled(site, count_to<site().format.size>{});
}

template <class Origin, class Value, class = decltype(sizeof(char[same<Value, const char *> ? 1 : -1]))>
DPRINT_ALWAYS_ void operator,(spelled<Origin> left, Value) {
    print_spelled(left.site);
}

} // namespace dprint_

// A statement expression is no function, so `return`, `break` and __func__ in the body are the caller's.
#define DPRINT_FORMAT_OR_STATEMENT_(body) \
    (void)(::dprint_::spell(DPRINT_ORIGIN_(DPRINT_SITE_PRINT, #body)), __extension__({ body; }))

#endif
