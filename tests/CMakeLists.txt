cmake_minimum_required(VERSION 3.25) # for find_program(VALIDATOR); the program itself needs less

find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC ORRERY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC orrery_cli PkgConfig::CHECK)

add_custom_target(threaded_suites)

# tests/LAYER/test_NAME.c is the suite LAYER_NAME, a program of its own. LAYER may have sub-folders.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${suites})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1_\\2" suite ${source})
  string(REPLACE / _ suite ${suite})
  add_executable(${suite} ${source})
  target_link_libraries(${suite} PRIVATE test_support)
  set_target_properties(${suite} PROPERTIES ENABLE_EXPORTS ON)
  add_test(NAME ${suite} COMMAND ${suite})
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT "${ORRERY_TEST_ENVIRONMENT}")
  # ThreadSanitizer builds and runs only the suites that include a header for threads.
  file(STRINGS ${source} threaded REGEX "^#include.*(thread|parallel)")
  if(threaded)
    set_tests_properties(${suite} PROPERTIES LABELS threaded)
    add_dependencies(threaded_suites ${suite})
  endif()
endforeach()

add_subdirectory(fuzz)

# The python3 first on PATH is often a private one without the packages.
function(orrery_python_usable result candidate)
  execute_process(COMMAND ${candidate} -c "import h5py, pytest"
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(ORRERY_PYTHON python3 VALIDATOR orrery_python_usable REQUIRED)

# tests/e2e/test_TOPIC.py is the test e2e_TOPIC. But Python takes a second or two to start and to
# import its libraries, so the files may instead be dealt into a few tests, e2e_groupN.
set(ORRERY_TEST_GROUPS 0 CACHE STRING "How many processes share the end-to-end files (0: one each)")
set(longest e2e_install e2e_slurm) # never in a group
file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "e2e_\\1" test ${script})
  if(ORRERY_TEST_GROUPS AND NOT test IN_LIST longest)
    list(FIND scripts ${script} index)
    math(EXPR group "${index} % ${ORRERY_TEST_GROUPS}")
    set(test e2e_group${group})
  endif()
  list(APPEND e2e_tests ${test})
  list(APPEND scripts_of_${test} ${script})
  file(STRINGS ${script} threaded REGEX "mark\\.threaded")
  if(threaded)
    set(label_of_${test} threaded)
  endif()
endforeach()

list(REMOVE_DUPLICATES e2e_tests)
foreach(test ${e2e_tests})
  add_test(NAME ${test} COMMAND ${ORRERY_PYTHON} -B -m pytest -q ${scripts_of_${test}})
  set_tests_properties(${test} PROPERTIES LABELS "e2e;${label_of_${test}}" COST 1 ENVIRONMENT
    "ORRERY_BINARY=${PROJECT_BINARY_DIR}/orrery;${ORRERY_TEST_ENVIRONMENT}")
endforeach()
# ctest starts the tests of the highest COST first, so that no long one is left to run alone.
set_tests_properties(${longest} PROPERTIES COST 100)
