# Turns rules/*.toml into traverse_tidy/rule_ids.h and static tables. Whatever includes rules.h links tt_rules.
file(GLOB generator_sources CONFIGURE_DEPENDS generate/*.c)
add_executable(tt-generate-rules ${generator_sources})
target_link_libraries(tt-generate-rules PRIVATE tt_base)

file(GLOB rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/*.toml)
set(generated ${PROJECT_BINARY_DIR}/include/traverse_tidy/rule_ids.h ${CMAKE_CURRENT_BINARY_DIR}/tables.c)
add_custom_command(
  OUTPUT ${generated}
  COMMAND tt-generate-rules ${generated} ${rule_files}
  DEPENDS tt-generate-rules ${rule_files}
  COMMENT "Generating the tables of rules/"
  VERBATIM)
add_custom_target(tt_rule_ids DEPENDS ${generated})

add_library(tt_rules STATIC lookup.c ${generated})
add_dependencies(tt_rules tt_rule_ids)
target_include_directories(tt_rules PRIVATE .)
target_link_libraries(tt_rules PUBLIC tt_base)
