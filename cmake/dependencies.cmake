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
