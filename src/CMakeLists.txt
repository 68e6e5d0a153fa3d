# The core is every part that needs no Clang; the hosts link it.
file(GLOB base_sources CONFIGURE_DEPENDS base/*.c base/*.cpp)
add_library(tt_base STATIC ${base_sources})
target_link_libraries(tt_base PUBLIC tt_dependencies)

add_subdirectory(rules)
add_subdirectory(cli/manual)

file(GLOB core_sources CONFIGURE_DEPENDS
  ir/*.c project/*.c analysis/*.c checks/*.c fix/*.c report/*.c run/*.c)
add_library(tt_core STATIC ${core_sources})
target_link_libraries(tt_core PUBLIC tt_rules)
target_compile_definitions(tt_core PRIVATE TT_LLVM_VERSION=${TT_LLVM_VERSION})

# Nearly all the time of a C++ file goes into Clang's headers. Only the everyday build keeps the files apart, so that
# a change recompiles little.
function(tt_compile_as_one target version)
  if(SKBUILD OR TT_SANITIZE OR NOT version EQUAL TT_LLVM_VERSION)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

# The part of the front end that lowers an AST. The clang-tidy modules need it too, each for its own LLVM.
set(lowering_sources blocks calls catalog expressions front places statements symbols types)
list(TRANSFORM lowering_sources REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/clang/\\0.cpp")
function(tt_add_lowering version)
  if(NOT TARGET tt_lowering_${version})
    add_library(tt_lowering_${version} OBJECT ${lowering_sources})
    target_link_libraries(tt_lowering_${version} PRIVATE tt_llvm_${version} tt_rules)
    tt_compile_as_one(tt_lowering_${version} ${version})
  endif()
endfunction()

tt_add_lowering(${TT_LLVM_VERSION})
file(GLOB clang_sources CONFIGURE_DEPENDS clang/*.cpp)
list(REMOVE_ITEM clang_sources ${lowering_sources})
add_library(tt_clang STATIC ${clang_sources} $<TARGET_OBJECTS:tt_lowering_${TT_LLVM_VERSION}>)
target_link_libraries(tt_clang PRIVATE tt_llvm_${TT_LLVM_VERSION})
target_link_libraries(tt_clang PUBLIC tt_rules)
tt_compile_as_one(tt_clang ${TT_LLVM_VERSION})

# An uninstrumented clang-tidy cannot load a sanitized module.
if(TT_PLUGIN AND NOT TT_SANITIZE)
  add_subdirectory(tidy)
endif()

# The command looks for Clang's builtin headers in ../lib/traverse-tidy/include, from its own folder.
set(resource_folder ${PROJECT_BINARY_DIR}/lib/traverse-tidy)
set(resource_stamp ${CMAKE_CURRENT_BINARY_DIR}/builtin-headers.stamp)
add_custom_command(OUTPUT ${resource_stamp}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${resource_folder}/include
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${TT_BUILTIN_HEADERS} ${resource_folder}/include
  COMMAND ${CMAKE_COMMAND} -E touch ${resource_stamp}
  DEPENDS ${TT_BUILTIN_HEADERS}/stddef.h
  COMMENT "Copying Clang's builtin headers" VERBATIM)
add_custom_target(tt_builtin_headers ALL DEPENDS ${resource_stamp})

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c lsp/*.c)
add_executable(traverse-tidy ${command_sources})
add_dependencies(traverse-tidy tt_builtin_headers)
target_compile_definitions(traverse-tidy PRIVATE TT_LLVM_VERSION=${TT_LLVM_VERSION})
target_link_libraries(traverse-tidy PRIVATE "$<LINK_GROUP:RESCAN,tt_core,tt_clang>" ${TT_LLVM_LIBRARIES})
target_link_options(traverse-tidy PRIVATE LINKER:--gc-sections,--as-needed)
if(TT_LLVM_STATIC AND NOT TT_SANITIZE)
  # Every worker pays for start-up, and most of that would be relocating Clang's tables and loading libraries.
  target_link_options(traverse-tidy PRIVATE -no-pie -static-libstdc++)
  # A static libgcc would need glibc 2.35, and the wheel is for 2.34.
  target_sources(traverse-tidy PRIVATE base/static/arc4random.c)
endif()
