# The man page and the completion, which get their commands and options from host/cli/table.c.

add_executable(dprint_generate host/cli/generate/main.c host/cli/table.c util/bytes.c util/error.c util/file.c)
target_link_libraries(dprint_generate PRIVATE dprint_settings)

foreach(template docs/tt-dprint.1.in host/cli/generate/completion.bash.in)
  cmake_path(GET template STEM LAST_ONLY name)
  add_custom_command(OUTPUT ${name} DEPENDS dprint_generate ${template}
    COMMAND dprint_generate ${PROJECT_SOURCE_DIR}/${template} ${name})
  list(APPEND generated_files ${name})
endforeach()
add_custom_target(dprint_generated ALL DEPENDS ${generated_files})
