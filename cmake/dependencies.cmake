find_package(Threads REQUIRED)
find_package(Iconv REQUIRED) # part of glibc, but conda-forge and Spack put another in front
find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)

# Plain searches, because cluster modules set CMAKE_PREFIX_PATH more often than they ship .pc files.
function(orrery_find name header library)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  add_library(external::${name} UNKNOWN IMPORTED)
  set_target_properties(external::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

orrery_find(isal isa-l/igzip_lib.h isal)
orrery_find(jansson jansson.h jansson)
orrery_find(sleef sleef.h sleef)
orrery_find(xxhash xxhash.h xxhash)
orrery_find(yaml yaml.h yaml)

find_path(csv_INCLUDE_DIR csv.h)
find_library(csv_LIBRARY csv)
if(csv_INCLUDE_DIR AND csv_LIBRARY)
  orrery_find(csv csv.h csv)
else()
  include(${CMAKE_CURRENT_LIST_DIR}/libcsv.cmake)
endif()

# Only these versions have the "cinz" functions, which give the same bits on every CPU.
file(STRINGS ${sleef_INCLUDE_DIR}/sleef.h sleef_version REGEX "define SLEEF_VERSION_M(AJ|IN)OR")
string(REGEX MATCHALL "[0-9]+" sleef_version "${sleef_version}")
list(JOIN sleef_version . sleef_version)
if(sleef_version VERSION_LESS 3.5 OR sleef_version VERSION_GREATER_EQUAL 4)
  message(FATAL_ERROR "${sleef_INCLUDE_DIR} has SLEEF ${sleef_version}, but Orrery needs a SLEEF 3, "
                      "from 3.5 on. Name the prefix of one in CMAKE_PREFIX_PATH.")
endif()

# Not every xxHash has the functions that choose vectors by CPU. Their header may be found all the
# same, in another copy, so only a link can tell.
include(CheckSymbolExists)
include(CMakePushCheckState)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES external::xxhash)
check_symbol_exists(XXH3_64bits_update_dispatch ${xxhash_INCLUDE_DIR}/xxh_x86dispatch.h
                    XXHASH_DISPATCHES)
cmake_pop_check_state()
if(XXHASH_DISPATCHES)
  target_compile_definitions(external::xxhash INTERFACE ORRERY_XXHASH_DISPATCH)
endif()

# A shared HDF5 often loads curl and twenty more libraries for its S3 driver, which more than
# doubles the time to start. So a target marked ORRERY_QUICK_START takes the archive, where there
# is one that links.
option(ORRERY_STATIC_HDF5 "Link HDF5 into the program if possible, for a quicker start" ON)
add_library(external::hdf5 INTERFACE IMPORTED)
list(GET HDF5_C_LIBRARIES 0 shared)
string(REGEX REPLACE "\\.so$" ".a" archive ${shared})
if(ORRERY_STATIC_HDF5 AND EXISTS ${archive})
  set(archive ${archive} -lsz -lz -lm -ldl)
  include(CheckFunctionExists)
  set(CMAKE_REQUIRED_LIBRARIES ${archive})
  check_function_exists(H5Fcreate HDF5_ARCHIVE_LINKS)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(HDF5_ARCHIVE_LINKS)
    target_link_libraries(external::hdf5 INTERFACE
                          "$<$<BOOL:$<TARGET_PROPERTY:ORRERY_QUICK_START>>:${archive}>")
  endif()
endif()
target_link_libraries(external::hdf5 INTERFACE HDF5::HDF5)
# Later versions change what some functions take, unless they are asked for this version's API.
target_compile_definitions(external::hdf5 INTERFACE H5_USE_110_API)
