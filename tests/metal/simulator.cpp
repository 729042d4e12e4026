// tt-metal 0.59 predates libttsim.so, and talks to a simulator through UMD's tt_SimulationDevice. These definitions
// take the place of UMD's, and pass each access to the libttsim.so that a later tt-metal would load itself.
// With no such library there is no chip: writes vanish and reads give zeros, which is enough to build every file.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include <umd/device/tt_silicon_driver_common.hpp>
#include <umd/device/tt_simulation_host.hpp>

// Its header does not compile as packaged. The linker needs only the names.
struct tt_SimulationDevice {
    static void start_device();
    static void close_device();
    void write_to_device(tt_xy_pair core, const void *src, uint64_t l1_dest, uint32_t size);
    void read_from_device(tt_xy_pair core, void *dest, uint64_t l1_src, uint32_t size);
    void send_tensix_risc_reset(tt_xy_pair core, const TensixSoftResetOptions &soft_resets);
    void send_tensix_risc_reset(const TensixSoftResetOptions &soft_resets);
};

namespace {

constexpr uint32_t window_bytes = 2u << 20;
constexpr uint32_t soft_reset_address = 0xFFB121B0;
constexpr uint32_t clocks_per_read = 200;

class Simulator {
public:
    void open() {
        const char *path = std::getenv("TEST_LIBTTSIM");
        library_ = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
        if (library_ != nullptr) {
            call<void>("libttsim_init");
            is_wormhole_ = call<uint32_t>("libttsim_pci_config_rd32", 0u, 0u) >> 16 == 0x401E;
            bar_ = uint64_t{call<uint32_t>("libttsim_pci_config_rd32", 0u, 0x14u)} << 32;
        }
    }

    void close() {
        if (library_ != nullptr) {
            call<void>("libttsim_exit");
            dlclose(library_);
        }
        library_ = nullptr;
    }

    void transfer(const char *function, tt_xy_pair tile, uint64_t address, const void *bytes, uint32_t size) {
        const std::lock_guard<std::mutex> hold(mutex_);
        for (uint32_t done = 0, step = 0; library_ != nullptr && done < size; done += step) {
            const auto offset = static_cast<uint32_t>((address + done) % window_bytes);
            step = std::min(size - done, window_bytes - offset);
            call<void>(function, aim(tile, (address + done) / window_bytes) + offset,
                       static_cast<const char *>(bytes) + done, step);
        }
    }

    void run_clock() {
        if (library_ != nullptr) {
            call<void>("libttsim_clock", clocks_per_read);
        }
    }

    // Ethernet cores are left out, and so read as booted and idle.
    [[nodiscard]] bool is_ethernet(tt_xy_pair tile) const {
        return is_wormhole_ ? ((tile.y == 0 || tile.y == 6) && tile.x != 0 && tile.x != 5) ||
                                  ((tile.y == 16 || tile.y == 17) && tile.x >= 18)
                            : (tile.y == 1 && tile.x != 0 && tile.x != 9) || tile.y == 25;
    }

    [[nodiscard]] bool is_tensix(tt_xy_pair tile) const {
        return is_wormhole_ ? tile.x % 5 != 0 && tile.x < 10 && tile.y % 6 != 0
                            : tile.x != 0 && tile.x != 8 && tile.x != 9 && tile.y >= 2;
    }

private:
    template <class Result, class... Arguments>
    Result call(const char *name, Arguments... arguments) {
        return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library_, name))(arguments...);
    }

    // The first window of 2 MiB.
    uint64_t aim(tt_xy_pair tile, uint64_t page) {
        const uint64_t fields = page | (tile.x | tile.y << 6) << (is_wormhole_ ? 15 : 43);
        const uint32_t words[] = {static_cast<uint32_t>(fields), static_cast<uint32_t>(fields >> 32), 0};
        for (uint64_t i = 0; i < (is_wormhole_ ? 2 : 3); i++) {
            call<void>("libttsim_pci_mem_wr_bytes", bar_ + 0x1FC00000 + (is_wormhole_ ? 156 * 8 : 0) + 4 * i, &words[i],
                       4u);
        }
        return bar_ + (is_wormhole_ ? 0x09C00000 : 0);
    }

    void *library_ = nullptr;
    bool is_wormhole_ = false;
    uint64_t bar_ = 0;
    std::mutex mutex_;
};

Simulator simulator;

} // namespace

namespace tt::umd {
struct Cluster {
    static void verify_eth_fw();
};
void Cluster::verify_eth_fw() {}
} // namespace tt::umd

struct nng_socket_s {};
struct nng_dialer_s {};
tt_SimulationHost::tt_SimulationHost() = default;
tt_SimulationHost::~tt_SimulationHost() = default;
void tt_SimulationHost::start_host() {}

extern "C" int uv_spawn() {
    return 0;
}

extern "C" int uv_run() {
    return 0;
}

void tt_SimulationDevice::start_device() {
    simulator.open();
}

void tt_SimulationDevice::close_device() {
    simulator.close();
}

void tt_SimulationDevice::write_to_device(tt_xy_pair core, const void *src, uint64_t l1_dest, uint32_t size) {
    if (!simulator.is_ethernet(core)) {
        simulator.transfer("libttsim_pci_mem_wr_bytes", core, l1_dest, src, size);
    }
}

void tt_SimulationDevice::read_from_device(tt_xy_pair core, void *dest, uint64_t l1_src, uint32_t size) {
    std::memset(dest, 0, size);
    if (!simulator.is_ethernet(core)) {
        simulator.run_clock();
        simulator.transfer("libttsim_pci_mem_rd_bytes", core, l1_src, dest, size);
    }
}

void tt_SimulationDevice::send_tensix_risc_reset(tt_xy_pair core, const TensixSoftResetOptions &soft_resets) {
    const auto held = static_cast<uint32_t>(soft_resets & TENSIX_ASSERT_SOFT_RESET);
    write_to_device(core, &held, soft_reset_address, sizeof held);
}

void tt_SimulationDevice::send_tensix_risc_reset(const TensixSoftResetOptions &soft_resets) {
    for (size_t x = 0; x < 17; x++) {
        for (size_t y = 0; y < 12; y++) {
            if (simulator.is_tensix({x, y})) {
                send_tensix_risc_reset({x, y}, soft_resets);
            }
        }
    }
}
