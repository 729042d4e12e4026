# What `exec` puts into the command's tt-metal.

add_library(dprint_proxy MODULE host/exec/proxy/libttsim.c host/chips/sim_wire.c)
set_target_properties(dprint_proxy PROPERTIES OUTPUT_NAME ttsim LIBRARY_OUTPUT_DIRECTORY ${private_dir})
target_link_libraries(dprint_proxy PRIVATE $<BUILD_INTERFACE:dprint_settings>)
target_link_options(dprint_proxy PRIVATE LINKER:--as-needed)
add_dependencies(tt-dprint dprint_proxy)
