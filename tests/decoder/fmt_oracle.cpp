#include "tests/decoder/fmt_oracle.h"

#include <cstdio>
#include <cstring>

#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace {

template <class T>
std::string format_as(const char *format, uint64_t bits) {
    T value;
    std::memcpy(&value, &bits, sizeof value);
    return fmt::format(fmt::runtime(format), value);
}

std::string format_value(const char *format, char type, uint64_t bits, const char *text) {
    switch (type) {
    case 'b':
        return format_as<int8_t>(format, bits);
    case 'B':
        return format_as<uint8_t>(format, bits);
    case 'h':
        return format_as<int16_t>(format, bits);
    case 'H':
        return format_as<uint16_t>(format, bits);
    case 'i':
        return format_as<int32_t>(format, bits);
    case 'I':
        return format_as<uint32_t>(format, bits);
    case 'q':
        return format_as<int64_t>(format, bits);
    case 'Q':
        return format_as<uint64_t>(format, bits);
    case 'f':
        return format_as<float>(format, bits);
    case 'd':
        return format_as<double>(format, bits);
    case '?':
        return format_as<bool>(format, bits);
    case 'c':
        return format_as<char>(format, bits);
    default:
        return fmt::format(fmt::runtime(format), text);
    }
}

} // namespace

const int fmt_oracle_version = FMT_VERSION;

bool fmt_oracle(const char *format, char type, uint64_t bits, const char *text, char *out, size_t room) {
    try {
        std::snprintf(out, room, "%s", format_value(format, type, bits, text).c_str());
        return true;
    } catch (const fmt::format_error &) {
        return false;
    }
}
