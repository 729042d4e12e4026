# What the script `boot` needs. Neither has sanitizers: QEMU loads the one, and the other runs in the guest.
add_library(guest-cards MODULE board.c pci.c)
target_link_libraries(guest-cards PRIVATE dprint_settings)

add_executable(relay relay.c)
target_link_libraries(relay PRIVATE dprint_parts)
target_link_options(relay PRIVATE LINKER:--as-needed)

add_dependencies(dprint-tests guest-cards relay)
