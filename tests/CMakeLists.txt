find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC ORRERY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC orrery_cli PkgConfig::CHECK)

# tests/LAYER/test_NAME.c is the suite LAYER_NAME, a program of its own.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source ${suites})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1_\\2" suite ${source})
  add_executable(${suite} ${source})
  target_link_libraries(${suite} PRIVATE test_support)
  set_target_properties(${suite} PROPERTIES ENABLE_EXPORTS ON)
  add_test(NAME ${suite} COMMAND ${suite})
endforeach()
