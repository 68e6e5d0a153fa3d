# The core is every part that needs no Clang; the hosts link it.
file(GLOB base_sources CONFIGURE_DEPENDS base/*.c base/*.cpp)
add_library(tt_base STATIC ${base_sources})
target_link_libraries(tt_base PUBLIC jansson)

add_subdirectory(rules)

file(GLOB core_sources CONFIGURE_DEPENDS
  ir/*.c project/*.c analysis/*.c checks/*.c fix/*.c report/*.c run/*.c)
if(core_sources)
  add_library(tt_core STATIC ${core_sources})
  target_link_libraries(tt_core PUBLIC tt_rules)
endif()
