cmake_minimum_required(VERSION 3.20)
project(orrery VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A batch experiment runner for HPC clusters")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()
option(ORRERY_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# Intel's compiler defaults to fast maths, and a fused multiply-add would make results depend on the
# CPU. -fno-fast-math resets the two flags after it, so it must come first. clang warns of that
# reset unless contraction is off already.
add_compile_options($<$<C_COMPILER_ID:Clang,IntelLLVM>:SHELL:-ffp-contract=off>)
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    $<$<BOOL:${ORRERY_WERROR}>:-Werror>)

# Without this, a library that the program never calls is still loaded at every start.
add_link_options(LINKER:--as-needed)

# Libraries from cluster modules are then found with no module loaded.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
add_subdirectory(src)
include(cmake/library.cmake)
include(cmake/install.cmake)

option(ORRERY_TESTS "Build the tests, which need Check" OFF)
if(ORRERY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
