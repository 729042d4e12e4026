// fmt-loop WORKLOAD COUNT: the peer. It writes the lines of kernels/workloads.c on a whole Wormhole, and does nothing
// else: it reads no record, and has each prefix ready.
#include <cstdlib>
#include <fmt/format.h>
#include <unistd.h>

#include "kernels/workloads.h"

namespace {

constexpr uint32_t grid_width = 8, cores = 80, tile_side = 32;
constexpr size_t batch_bytes = 65536;

fmt::memory_buffer batch;

void flush() {
    if (write(STDOUT_FILENO, batch.data(), batch.size()) != static_cast<ssize_t>(batch.size())) {
        std::_Exit(1);
    }
    batch.clear();
}

// A server learns its formats at run time.
template <class... Values>
void append(fmt::string_view format, const Values &...values) {
    fmt::vformat_to(fmt::appender(batch), format, fmt::make_format_args(values...));
}

void append_tile(const std::string &prefix, uint32_t core, uint32_t number) {
    append("tile: Float16_b {}x{} at {:#x}\n", tile_side, tile_side, TILE_ADDRESS);
    for (uint32_t row = 0; row < tile_side; row++) {
        batch.append(prefix);
        for (uint32_t column = 0; column < tile_side; column++) {
            uint32_t bits = workload_float_bits(core, (number * tile_side + row) * tile_side + column) >> 16 << 16;
            float value = 0;
            std::memcpy(&value, &bits, sizeof value);
            append("{}", value);
            batch.push_back(column + 1 < tile_side ? ' ' : '\n');
        }
    }
}

void write_core(long workload, uint32_t core, uint32_t count) {
    const std::string prefix = fmt::format("0:{}-{}:BR: ", core % grid_width, core / grid_width);
    for (uint32_t i = 0; i < count; i++) {
        batch.append(prefix);
        if (workload == INTEGER_LINES) {
            append(INTEGER_FORMAT, workload_tile(core, i), workload_address(core, i));
        } else if (workload == FLOAT_LINES) {
            append(FLOAT_FORMAT, workload_float(core, 2 * i), workload_float(core, 2 * i + 1));
        } else {
            append_tile(prefix, core, i);
        }
        if (batch.size() >= batch_bytes) {
            flush();
        }
    }
}

} // namespace

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): then it should end
    if (argc != 3) {
        return 2;
    }
    for (uint32_t core = 0; core < cores; core++) {
        write_core(std::strtol(argv[1], nullptr, 10), core, static_cast<uint32_t>(std::strtoul(argv[2], nullptr, 10)));
    }
    flush();
}
