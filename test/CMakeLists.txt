# The programs that the tests call, and lit's configuration for this build.

# Builds each C file of a folder as build/test/bin/<folder>/<name>, linked with the layers and the further arguments.
function(tt_add_test_programs folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${folder}_${name} ${source})
    target_include_directories(${folder}_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${folder}_${name} PRIVATE tt_run ${ARGN})
    target_link_options(${folder}_${name} PRIVATE LINKER:--gc-sections)
    set_target_properties(${folder}_${name} PROPERTIES
      OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin/${folder})
  endforeach()
endfunction()

tt_add_test_programs(unit)
if(TT_FUZZ)
  tt_add_test_programs(fuzz -fsanitize=fuzzer)
endif()

get_property(tidy_modules GLOBAL PROPERTY TT_TIDY_MODULES)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
find_program(TT_LIT lit HINTS ${TT_LLVM_BINDIR})
if(NOT TT_LIT)
  message(STATUS "lit was not found, so the tests cannot run. On Debian it is in llvm-${TT_LLVM_VERSION}-tools.")
endif()
add_test(NAME lit COMMAND ${TT_LIT} --succinct --verbose --show-unsupported ${CMAKE_CURRENT_BINARY_DIR})
