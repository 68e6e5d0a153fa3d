# lib/traverse-tidy-NN.so for each LLVM whose clang-tidy headers are installed. A module links no LLVM library: the
# clang-tidy that loads it has them.
add_library(tt_tidy STATIC adapter.c fixes.c setup.c unit.c)
target_link_libraries(tt_tidy PUBLIC tt_fix tt_report)

function(tt_add_tidy_module version)
  tt_find_llvm(${version})
  set(objcopy ${TT_LLVM_${version}_BINDIR}/llvm-objcopy)
  if(NOT TARGET tt_llvm_${version} OR NOT EXISTS ${objcopy}
     OR NOT EXISTS ${TT_LLVM_${version}_INCLUDEDIR}/clang-tidy/ClangTidyCheck.h)
    return()
  endif()
  tt_add_lowering(${version})

  # version.cpp says why the references to LLVM are made weak.
  set(adapter tt_tidy_adapter_${version})
  add_library(${adapter} STATIC module.cpp version.cpp
    $<TARGET_OBJECTS:tt_lexer_${version}> $<TARGET_OBJECTS:tt_lowering_${version}>)
  target_link_libraries(${adapter} PRIVATE tt_llvm_${version} tt_base)
  add_custom_command(TARGET ${adapter} POST_BUILD VERBATIM
    COMMAND ${objcopy} --wildcard --weaken-symbol=_Z*5clang* --weaken-symbol=_Z*4llvm* --weaken-symbol=LLVM*
            $<TARGET_FILE:${adapter}>)

  set(module traverse-tidy-${version})
  add_library(${module} MODULE exports.map)
  set_target_properties(${module} PROPERTIES
    PREFIX "" LINKER_LANGUAGE CXX LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_libraries(${module} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${adapter}>" tt_tidy)
  target_link_options(${module} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--gc-sections,--no-undefined)
  install(TARGETS ${module} DESTINATION lib COMPONENT plugin)
  set_property(GLOBAL APPEND PROPERTY TT_TIDY_MODULES "${version}=${TT_LLVM_${version}_BINDIR}")
endfunction()

foreach(version IN LISTS TT_LLVM_VERSIONS)
  tt_add_tidy_module(${version})
endforeach()
