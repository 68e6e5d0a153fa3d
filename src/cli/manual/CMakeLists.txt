# Fills build/share as an installed tree has it: the man page, the shell completions and the rules' pages.
add_executable(tt-generate-manual main.c man.c completions.c ../option_table.c)
target_link_libraries(tt-generate-manual PRIVATE tt_rules)

set(share ${PROJECT_BINARY_DIR}/share)
set(manual
  ${share}/man/man1/traverse-tidy.1
  ${share}/bash-completion/completions/traverse-tidy
  ${share}/zsh/site-functions/_traverse-tidy
  ${share}/fish/vendor_completions.d/traverse-tidy.fish)
add_custom_command(OUTPUT ${manual}
  COMMAND tt-generate-manual ${manual}
  DEPENDS tt-generate-manual
  COMMENT "Generating the man page and the shell completions" VERBATIM)
add_custom_target(tt_manual ALL DEPENDS ${manual})

# The command looks for a rule's page in ../share/doc/traverse-tidy/rules, from its own folder.
file(MAKE_DIRECTORY ${share}/doc/traverse-tidy)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs/rules ${share}/doc/traverse-tidy/rules SYMBOLIC)
