# What `cmake --install` copies. The tree can be moved, since the command finds its headers from its own place.
# The wheel holds the components "command" and "notices".

install(TARGETS traverse-tidy DESTINATION bin COMPONENT command)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/traverse-tidy DESTINATION lib COMPONENT command MESSAGE_NEVER)
# The language server links to these pages, and SARIF quotes them.
install(DIRECTORY docs/rules DESTINATION share/doc/traverse-tidy COMPONENT command)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share COMPONENT manual PATTERN doc EXCLUDE)

# The notices of the code that is compiled or linked into the command, as Debian's packages carry them.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a OUTPUT_VARIABLE compiler_runtime)
string(REGEX REPLACE ".*/([0-9]+)/libstdc.*" "libstdc++-\\1-dev" compiler_runtime "${compiler_runtime}")
set(notices
  llvm=doc/libclang-${TT_LLVM_VERSION}-dev/copyright
  gcc-runtime=doc/${compiler_runtime}/copyright
  jansson=doc/libjansson-dev/copyright
  tomlplusplus=doc/libtomlplusplus-dev/copyright
  uthash=doc/uthash-dev/copyright
  xxhash=doc/libxxhash-dev/copyright
  zlib=doc/zlib1g-dev/copyright
  zstd=doc/libzstd-dev/copyright
  Apache-2.0=common-licenses/Apache-2.0
  GPL-3=common-licenses/GPL-3)
set(destination share/doc/traverse-tidy/licenses)
if(SKBUILD)
  set(destination ${SKBUILD_METADATA_DIR}/licenses)
endif()
foreach(notice IN LISTS notices)
  string(REGEX MATCH "([^=]+)=(.*)" notice "${notice}")
  set(name ${CMAKE_MATCH_1})
  file(REAL_PATH /usr/share/${CMAKE_MATCH_2} file)
  if(EXISTS ${file})
    install(FILES ${file} DESTINATION ${destination} RENAME ${name}.txt COMPONENT notices)
  elseif(TT_REQUIRE_NOTICES)
    message(FATAL_ERROR "A build for others must carry the notice of ${name}, but ${file} is missing.")
  endif()
endforeach()
