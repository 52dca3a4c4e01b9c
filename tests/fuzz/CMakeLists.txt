# fuzz_NAME.c is the test fuzz_NAME, with seeds in corpus/NAME and an optional NAME.dict.
# With ORRERY_FUZZ it is fuzzed for $FUZZ_SECONDS, from the random seed $FUZZ_SEED (0: a new one).
# In any other build it only replays its corpus.
add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz_*.c)
file(GLOB shared CONFIGURE_DEPENDS *.c)
list(FILTER shared EXCLUDE REGEX "/(fuzz_[^/]*|main)\\.c$")
add_library(fuzz_support STATIC ${shared})
target_link_libraries(fuzz_support PUBLIC test_support)

foreach(source ${sources})
  string(REGEX REPLACE "fuzz_(.*)\\.c" "\\1" name ${source})
  set(fuzzer fuzz_${name})
  set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  add_executable(${fuzzer} ${source})
  add_dependencies(fuzzers ${fuzzer})
  target_link_libraries(${fuzzer} PRIVATE fuzz_support)

  if(ORRERY_FUZZ)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    set(found ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
    file(MAKE_DIRECTORY ${found})
    file(GLOB dictionary ${name}.dict)
    list(TRANSFORM dictionary PREPEND -dict=)
    add_test(NAME ${fuzzer} COMMAND sh -c
             [[exec "$@" -max_total_time="${FUZZ_SECONDS:-3}" -seed="${FUZZ_SEED:-0}"]] sh
             $<TARGET_FILE:${fuzzer}> -timeout=20 ${dictionary} ${found} ${seeds})
  else()
    target_sources(${fuzzer} PRIVATE main.c)
    add_test(NAME ${fuzzer} COMMAND ${fuzzer} ${seeds})
  endif()
  set_tests_properties(${fuzzer} PROPERTIES LABELS fuzz ENVIRONMENT "${ORRERY_TEST_ENVIRONMENT}")
endforeach()
