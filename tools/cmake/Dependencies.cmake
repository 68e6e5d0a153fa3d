# Finds what the command is built from, and stops with the names of all the Debian packages that are missing.
# Static libraries come first: the command starts a worker process for each job, and its wheel must stand alone.

if(NOT TT_LLVM_VERSION IN_LIST TT_LLVM_VERSIONS)
  message(FATAL_ERROR "TT_LLVM_VERSION is '${TT_LLVM_VERSION}'; traverse-tidy builds with LLVM 19 to 22.")
endif()

set(missing "")
macro(tt_require package)
  if(NOT (${ARGN}))
    list(APPEND missing ${package})
  endif()
endmacro()

tt_find_llvm(${TT_LLVM_VERSION})
if(TARGET tt_llvm_${TT_LLVM_VERSION})
  set(TT_LLVM_BINDIR ${TT_LLVM_${TT_LLVM_VERSION}_BINDIR})
  set(TT_BUILTIN_HEADERS ${TT_LLVM_${TT_LLVM_VERSION}_LIBDIR}/clang/${TT_LLVM_VERSION}/include)
  tt_llvm_libraries(TT_LLVM_LIBRARIES ${TT_LLVM_VERSION})
  tt_require(libclang-${TT_LLVM_VERSION}-dev TT_LLVM_LIBRARIES)
  tt_require(libclang-common-${TT_LLVM_VERSION}-dev EXISTS ${TT_BUILTIN_HEADERS}/stddef.h)
else()
  list(APPEND missing llvm-${TT_LLVM_VERSION}-dev libclang-${TT_LLVM_VERSION}-dev)
endif()

find_path(TT_JANSSON_INCLUDE jansson.h)
# The shared library is for the clang-tidy module: a static one need not be position-independent.
find_library(TT_JANSSON_SHARED jansson)
find_library(TT_JANSSON_LIBRARY NAMES libjansson.a jansson)
tt_require(libjansson-dev TT_JANSSON_INCLUDE AND TT_JANSSON_LIBRARY)
find_path(TT_TOML_INCLUDE toml++/toml.h)
tt_require(libtomlplusplus-dev TT_TOML_INCLUDE)
find_path(TT_UTHASH_INCLUDE uthash.h)
tt_require(uthash-dev TT_UTHASH_INCLUDE)
find_path(TT_XXHASH_INCLUDE xxhash.h)
tt_require(libxxhash-dev TT_XXHASH_INCLUDE)

if(TT_LLVM_STATIC)
  find_library(TT_ZLIB_LIBRARY NAMES libz.a z)
  tt_require(zlib1g-dev TT_ZLIB_LIBRARY)
  find_library(TT_ZSTD_LIBRARY NAMES libzstd.a zstd)
  tt_require(libzstd-dev TT_ZSTD_LIBRARY)
  list(APPEND TT_LLVM_LIBRARIES ${TT_ZLIB_LIBRARY} ${TT_ZSTD_LIBRARY} ${CMAKE_DL_LIBS})
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "Development files are missing. On Debian, install them with:\n"
                      "  sudo apt-get install ${missing}\n"
                      "-DTT_LLVM_VERSION=N chooses another LLVM, from 19 to 22.")
endif()

add_library(tt_dependencies INTERFACE)
target_include_directories(tt_dependencies SYSTEM INTERFACE
  ${TT_JANSSON_INCLUDE} ${TT_TOML_INCLUDE} ${TT_UTHASH_INCLUDE} ${TT_XXHASH_INCLUDE})
target_link_libraries(tt_dependencies INTERFACE
  $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${TT_JANSSON_LIBRARY},${TT_JANSSON_SHARED}>)

# lld links Clang's libraries several times faster than GNU ld.
include(CheckLinkerFlag)
set(lld -B${TT_LLVM_BINDIR} -fuse-ld=lld)
check_linker_flag(CXX "${lld}" TT_HAVE_LLD)
if(TT_HAVE_LLD)
  add_link_options(${lld})
endif()
