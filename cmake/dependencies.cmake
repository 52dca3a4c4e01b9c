find_package(Threads REQUIRED)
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

orrery_find(csv csv.h csv)
orrery_find(isal isa-l/igzip_lib.h isal)
orrery_find(jansson jansson.h jansson)
orrery_find(sleef sleef.h sleef)
orrery_find(xxhash xxhash.h xxhash)
orrery_find(yaml yaml.h yaml)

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
