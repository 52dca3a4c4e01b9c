# Instrumentation, and the environment (ORRERY_TEST_ENVIRONMENT) that its tests need.
set(ORRERY_SANITIZER "" CACHE STRING "address (with UBSan), thread, or nothing")
option(ORRERY_FUZZ "Link tests/fuzz with libFuzzer, which needs clang" OFF)

set(suppressions ${PROJECT_SOURCE_DIR}/tests/support/${ORRERY_SANITIZER}.supp)
# A report must not pass for one of the program's own exit statuses.
set(options exitcode=99:allocator_may_return_null=1)
if(ORRERY_SANITIZER STREQUAL "address")
  set(flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  set(ORRERY_TEST_ENVIRONMENT
      ASAN_OPTIONS=${options}
      UBSAN_OPTIONS=${options}:print_stacktrace=1
      LSAN_OPTIONS=suppressions='${suppressions}':print_suppressions=0)
elseif(ORRERY_SANITIZER STREQUAL "thread")
  set(flags -fsanitize=thread)
  set(ORRERY_TEST_ENVIRONMENT TSAN_OPTIONS=${options}:suppressions='${suppressions}')
elseif(ORRERY_SANITIZER)
  message(FATAL_ERROR "ORRERY_SANITIZER is address or thread, not ${ORRERY_SANITIZER}")
endif()

if(ORRERY_SANITIZER)
  add_compile_options(${flags} -fno-omit-frame-pointer)
  add_link_options(${flags})
  list(APPEND ORRERY_TEST_ENVIRONMENT ORRERY_SANITIZER=${ORRERY_SANITIZER})
endif()
if(ORRERY_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()
