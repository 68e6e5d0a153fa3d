# Finds LLVM and Clang by major version. This asks llvm-config, because LLVM's own CMake package can be loaded for
# only one version at a time and always links the shared library.

set(TT_LLVM_VERSIONS 19 20 21 22)

function(_tt_llvm_query variable version)
  execute_process(COMMAND ${TT_LLVM_${version}_CONFIG} ${ARGN}
                  OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    set(answer "")
  endif()
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

function(_tt_llvm_is_version result program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE answer ERROR_QUIET)
  if(NOT answer MATCHES "^${version}\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Where the headers of LLVM and Clang <version> are installed, defines the interface target tt_llvm_<version> with
# their include folder and flags, and sets TT_LLVM_<version>_BINDIR, _LIBDIR and _INCLUDEDIR. It links nothing.
# -DTT_LLVM_<version>_CONFIG=<llvm-config> chooses the installation.
function(tt_find_llvm version)
  find_program(TT_LLVM_${version}_CONFIG NAMES llvm-config-${version} llvm-config
               HINTS /usr/lib/llvm-${version}/bin VALIDATOR _tt_llvm_is_version)
  if(TARGET tt_llvm_${version} OR NOT TT_LLVM_${version}_CONFIG)
    return()
  endif()
  foreach(folder BINDIR LIBDIR INCLUDEDIR)
    string(TOLOWER --${folder} question)
    _tt_llvm_query(${folder} ${version} ${question})
    set(TT_LLVM_${version}_${folder} "${${folder}}" CACHE INTERNAL "")
  endforeach()
  if(NOT EXISTS "${INCLUDEDIR}/llvm/Config/llvm-config.h" OR NOT EXISTS "${INCLUDEDIR}/clang/AST/ASTContext.h")
    return()
  endif()

  _tt_llvm_query(rtti ${version} --has-rtti)
  _tt_llvm_query(assertions ${version} --assertion-mode)
  # Clang's headers dominate the compile time, and little of the run time is spent in this code.
  set(flags -O1 -g0 -fno-exceptions -fvisibility-inlines-hidden)
  if(NOT rtti)
    list(APPEND flags -fno-rtti)
  endif()
  if(assertions)
    list(APPEND flags -UNDEBUG)
  else()
    list(APPEND flags -DNDEBUG)
  endif()
  if(TT_SANITIZE)
    # LLVM's allocators poison memory in inline code, and its uninstrumented libraries never undo that.
    list(APPEND flags -g1 -D__asan_poison_memory_region=__asan_unpoison_memory_region)
  endif()
  add_library(tt_llvm_${version} INTERFACE)
  target_include_directories(tt_llvm_${version} SYSTEM INTERFACE ${INCLUDEDIR})
  target_compile_options(tt_llvm_${version} INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  target_compile_definitions(tt_llvm_${version} INTERFACE TT_LLVM_VERSION=${version})
endfunction()

# Sets <variable> to what a program that parses with Clang <version> links: the static libraries where they are
# installed, else the shared ones, else nothing. TT_LLVM_STATIC says which.
function(tt_llvm_libraries variable version)
  set(folder ${TT_LLVM_${version}_LIBDIR})
  _tt_llvm_query(llvm ${version} --link-static --libfiles
                 frontendopenmp frontendhlsl frontenddriver option windowsdriver profiledata support targetparser)
  set(TT_LLVM_STATIC OFF PARENT_SCOPE)
  if(llvm AND EXISTS ${folder}/libclangFrontend.a)
    separate_arguments(llvm UNIX_COMMAND "${llvm}")
    # The split into libraries differs between versions. The linker takes only what is used.
    set(clang "")
    foreach(name Tooling ToolingCore DependencyScanning Frontend Driver Options Parse Serialization Sema APINotes Edit
                 Analysis AnalysisLifetimeSafety ASTMatchers AST Format ToolingInclusions Rewrite Index Support Lex Basic)
      if(EXISTS ${folder}/libclang${name}.a)
        list(APPEND clang ${folder}/libclang${name}.a)
      endif()
    endforeach()
    set(${variable} "$<LINK_GROUP:RESCAN,${clang};${llvm}>" PARENT_SCOPE)
    set(TT_LLVM_STATIC ON PARENT_SCOPE)
  else()
    _tt_llvm_query(llvm ${version} --link-shared --libfiles)
    file(GLOB clang ${folder}/libclang-cpp.so.${version}*)
    set(${variable} "" PARENT_SCOPE)
    if(clang AND llvm)
      set(${variable} ${clang} ${llvm} PARENT_SCOPE)
    endif()
  endif()
endfunction()
