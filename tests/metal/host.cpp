// An ordinary tt-metal program, which knows nothing of tt-dprint. Its arguments are those of `tt-dprint run`, and:
//   --next    launches the kernels so far, and starts a new program
//   --reopen  does so too, and then closes and opens the device
//   --abort   does so too, and then dies
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include <tt-metalium/device.hpp>
#include <tt-metalium/host_api.hpp>

using namespace tt::tt_metal;

// Its header, tt_metal.hpp, does not compile as packaged.
namespace tt::tt_metal::detail {
void LaunchProgram(IDevice *device, Program &program, bool wait_until_cores_done, bool force_slow_dispatch);
}

namespace {

void add_buffer(Program &program, const CoreRange &cores, const std::string &spec) {
    static const std::map<std::string, tt::DataFormat> formats = {
        {"Float16_b", tt::DataFormat::Float16_b}, {"Float16", tt::DataFormat::Float16},
        {"Float32", tt::DataFormat::Float32},     {"Bfp8_b", tt::DataFormat::Bfp8_b},
        {"UInt16", tt::DataFormat::UInt16},       {"UInt8", tt::DataFormat::UInt8},
    };
    const size_t first = spec.find(':');
    const size_t second = spec.find(':', first + 1);
    const size_t third = spec.find(':', second + 1);
    const auto id = static_cast<uint8_t>(std::stoul(spec));
    const tt::DataFormat format = formats.at(spec.substr(first + 1, second - first - 1));
    const Tile tile({third == std::string::npos ? 32 : static_cast<uint32_t>(std::stoul(spec.substr(third + 1))), 32});
    const uint32_t page_bytes = tile.get_tile_size(format);
    const auto pages = static_cast<uint32_t>(std::stoul(spec.substr(second + 1)));
    CreateCircularBuffer(
        program, cores,
        CircularBufferConfig(pages * page_bytes, {{id, format}}).set_page_size(id, page_bytes).set_tile_dims(id, tile));
}

void add_kernel(Program &program, const CoreRange &cores, const std::string &risc, const std::string &path) {
    if (risc == "BR") {
        CreateKernel(program, path, cores, DataMovementConfig{DataMovementProcessor::RISCV_0, NOC::RISCV_0_default});
    } else if (risc == "NC") {
        CreateKernel(program, path, cores, DataMovementConfig{DataMovementProcessor::RISCV_1, NOC::RISCV_1_default});
    } else if (risc == "TR0") {
        CreateKernel(program, path, cores, ComputeConfig{});
    }
}

void run(const std::vector<std::string> &words) {
    IDevice *device = CreateDevice(0);
    Program program = CreateProgram();
    CoreRange cores({0, 0});
    for (size_t i = 0; i <= words.size(); i++) {
        const std::string word = i < words.size() ? words[i] : "--next";
        if (word == "--cb") {
            add_buffer(program, cores, words.at(++i));
        } else if (word == "--on") {
            const std::string &corners = words.at(++i);
            cores = CoreRange({0, 0}, {std::stoul(corners.substr(corners.rfind('(') + 1)),
                                       std::stoul(corners.substr(corners.rfind(',') + 1))});
        } else if (word.rfind("--", 0) != 0) {
            add_kernel(program, cores, word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
        } else {
            detail::LaunchProgram(device, program, true, false);
            program = CreateProgram();
        }
        if (word == "--abort") {
            std::abort();
        }
        if (word == "--reopen") {
            CloseDevice(device);
            device = CreateDevice(0);
        }
    }
    CloseDevice(device);
}

} // namespace

int main(int argc, char **argv) {
    try {
        run({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
