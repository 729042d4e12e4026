// Runs the wait marks on the emulator, with a slot at SLOT and the saved registers at SAVED, or nowhere.
// BRISC waits twice. NCRISC looks at its slot as the host would, and then ends the wait.
#include "debug/dprint.h"

#define KERNEL_BUILD
#define DPRINT_TENSIX_KERNELS_ 1
#define DPRINT_HANGS_
#define DPRINT_TT_METAL_WAIT_MAP_HPP // which needs a tt-metal
#define DPRINT_SAVED_REGISTERS_ADDRESS_ SAVED
#undef DPRINT_WAIT_SLOT_ADDRESS_
#define DPRINT_WAIT_SLOT_ADDRESS_ SLOT
#undef DPRINT_HAS_CONTEXT_
#define DPRINT_HAS_CONTEXT_ true
#undef DPRINT_LIST_USES_
#define DPRINT_LIST_USES_
#include <dprint/tt_metal_wait_slot.hpp>

static volatile uint32_t *const words = reinterpret_cast<volatile uint32_t *>(0x80000);
constexpr uint32_t STARTED = 0x57A27ED;
static uint32_t rounds; // reached through gp

static bool was_saved(uint32_t value) {
    bool is_found = false;
    for (uint32_t i = 0; i < (SAVED != 0 ? 32 : 2); i++) {
        is_found |= reinterpret_cast<volatile uint32_t *>(SAVED != 0 ? SAVED : SLOT + 8)[i] == value;
    }
    return is_found;
}

static void release_twice() {
    volatile dprint_wait_slot *slot = dprint_wait_slot_();
    for (uint32_t turn = 1; turn <= 2; turn++) {
        while (words[0] != STARTED || slot->address == 0 || slot->caller >> 24 != turn) {
        }
        for (uint32_t i = 0; i < 1000; i++) {
            words[2] = i; // the count must not grow while the wait spins
        }
        DPRINT("wait {}: key {}, wanted {}\n", slot->caller >> 24, was_saved(0x80004), was_saved(700 * turn));
        words[1] = 700 * turn;
    }
}

static void wait_twice() {
    dprint_wait_slot_()->address = dprint_wait_slot_()->caller = 0;
    words[1] = words[4] = 0;
    words[3] = 700;
    words[0] = STARTED;
    for (uint32_t wanted = words[3]; wanted <= 1400; wanted += words[3]) {
        volatile uint32_t *word = words + words[3] / 700;
        while (DPRINT_HOOK_WAIT_(SEMAPHORE_EQUAL, word, wanted, *word + MORE_WORK != wanted)) {
        }
        rounds++;
    }
    DPRINT("{} waits have ended, slot {}\n", rounds, dprint_wait_slot_()->address);
}

void kernel_main() {
#ifdef COMPILE_FOR_BRISC
    wait_twice();
#else
    release_twice();
#endif
}
