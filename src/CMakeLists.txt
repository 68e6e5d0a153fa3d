# One static library for each layer. A layer uses only those before it, which tools/lint checks.

# Builds the C files of a folder as tt_<folder>, on top of the further arguments.
function(tt_add_layer folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(sources)
    add_library(tt_${folder} STATIC ${sources})
    target_link_libraries(tt_${folder} PUBLIC ${ARGN})
    target_compile_definitions(tt_${folder} PRIVATE TT_LLVM_VERSION=${TT_LLVM_VERSION})
  else()
    add_library(tt_${folder} INTERFACE)
    target_link_libraries(tt_${folder} INTERFACE ${ARGN})
  endif()
endfunction()

# Nearly all the time of a C++ file goes into Clang's headers. Only the everyday build keeps the files apart, so that
# a change recompiles little.
function(tt_compile_as_one target version)
  if(SKBUILD OR TT_SANITIZE OR NOT version EQUAL TT_LLVM_VERSION)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

# The lexer, and the part of the front end that lowers an AST. Each clang-tidy module has them for its own LLVM.
file(GLOB lowering_sources CONFIGURE_DEPENDS clang/*.cpp)
set(parsing_sources files lazy parse preamble recovery speculation stand_ins)
list(TRANSFORM parsing_sources REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/clang/\\0.cpp")
list(REMOVE_ITEM lowering_sources ${parsing_sources})
file(GLOB parsing_sources CONFIGURE_DEPENDS ${parsing_sources})
function(tt_add_lowering version)
  if(NOT TARGET tt_lowering_${version})
    add_library(tt_lexer_${version} OBJECT ${PROJECT_SOURCE_DIR}/src/text/lexer.cpp)
    target_link_libraries(tt_lexer_${version} PRIVATE tt_llvm_${version})
    add_library(tt_lowering_${version} OBJECT ${lowering_sources})
    target_link_libraries(tt_lowering_${version} PRIVATE tt_llvm_${version} tt_base)
    tt_compile_as_one(tt_lowering_${version} ${version})
  endif()
endfunction()
tt_add_lowering(${TT_LLVM_VERSION})
# A program links Clang's libraries. A module finds them in the clang-tidy that loads it.
set(in_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")

tt_add_layer(base tt_dependencies)
target_sources(tt_base PRIVATE base/toml.cpp)

add_library(tt_lexer STATIC $<TARGET_OBJECTS:tt_lexer_${TT_LLVM_VERSION}>)
target_link_libraries(tt_lexer PRIVATE ${TT_LLVM_LIBRARIES})
tt_add_layer(text tt_base)
target_link_libraries(tt_text INTERFACE $<${in_program}:tt_lexer>)

add_subdirectory(rules)
tt_add_layer(ir tt_rules tt_text)

add_library(tt_database STATIC project/database.cpp)
target_link_libraries(tt_database PRIVATE tt_base tt_llvm_${TT_LLVM_VERSION} ${TT_LLVM_LIBRARIES})
tt_add_layer(project tt_ir)
target_link_libraries(tt_project INTERFACE $<${in_program}:tt_database>)

add_library(tt_clang STATIC ${parsing_sources} $<TARGET_OBJECTS:tt_lowering_${TT_LLVM_VERSION}>)
target_link_libraries(tt_clang PUBLIC tt_project PRIVATE tt_llvm_${TT_LLVM_VERSION} ${TT_LLVM_LIBRARIES})
tt_compile_as_one(tt_clang ${TT_LLVM_VERSION})

tt_add_layer(link tt_project)
target_link_libraries(tt_link INTERFACE $<${in_program}:tt_clang>)
tt_add_layer(model tt_link)
tt_add_layer(flow tt_model)
tt_add_layer(checks tt_flow)
tt_add_layer(fix tt_checks)
tt_add_layer(report tt_fix)
tt_add_layer(run tt_report)
add_subdirectory(cli/manual)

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
target_link_libraries(traverse-tidy PRIVATE tt_run)
target_link_options(traverse-tidy PRIVATE LINKER:--gc-sections,--as-needed)
if(TT_LLVM_STATIC AND NOT TT_SANITIZE)
  # Every worker pays for start-up, and most of that would be relocating Clang's tables and loading libraries.
  target_link_options(traverse-tidy PRIVATE -no-pie -static-libstdc++)
  # A static libgcc would need glibc 2.35, and the wheel is for 2.34.
  target_sources(traverse-tidy PRIVATE base/static/arc4random.c)
endif()
