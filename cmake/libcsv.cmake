# Builds libcsv from its released source, because conda-forge, Spack and most clusters lack it.
# ORRERY_CSV_SOURCE may name a copy of that archive, on a machine with no network.
set(ORRERY_CSV_SOURCE https://downloads.sourceforge.net/project/libcsv/libcsv/libcsv-3.0.3/libcsv-3.0.3.tar.gz
    CACHE STRING "The URL or the full path of libcsv-3.0.3.tar.gz")
set(ORRERY_CSV_SHA256 d9c0431cb803ceb9896ce74f683e6e5a0954e96ae1d9e4028d6e0f967bebd7e4
    CACHE STRING "The hash of ORRERY_CSV_SOURCE")
message(STATUS "libcsv is not installed, so it is built from ${ORRERY_CSV_SOURCE}")

if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW) # Unpacked files get the present time, so that they are rebuilt.
endif()
include(FetchContent)
FetchContent_Declare(libcsv URL ${ORRERY_CSV_SOURCE} URL_HASH SHA256=${ORRERY_CSV_SHA256})
FetchContent_MakeAvailable(libcsv)

add_library(libcsv STATIC ${libcsv_SOURCE_DIR}/libcsv.c)
target_include_directories(libcsv SYSTEM PUBLIC ${libcsv_SOURCE_DIR})
target_compile_options(libcsv PRIVATE -w)
add_library(external::csv ALIAS libcsv)
install(FILES ${libcsv_SOURCE_DIR}/COPYING.LESSER TYPE DOC RENAME copyright.csv)
