# liborrery, the C API as a shared library, with what finds it: a CMake package and a pkg-config
# file. It holds the layers up to `api`, so it needs neither MPI nor HDF5.
include(CMakePackageConfigHelpers)

add_library(orrery_headers INTERFACE)
target_include_directories(orrery_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_options(orrery_headers INTERFACE -fno-fast-math -ffp-contract=off)
set_target_properties(orrery_headers PROPERTIES EXPORT_NAME headers)

# A plug-in takes the API from the program that loads it, so it links nothing. -Bsymbolic keeps its
# own functions from giving way to the program's or libc's of the same name.
add_library(orrery_plugin INTERFACE)
target_link_libraries(orrery_plugin INTERFACE orrery_headers)
target_link_options(orrery_plugin INTERFACE LINKER:-Bsymbolic)
set_target_properties(orrery_plugin PROPERTIES EXPORT_NAME plugin)
add_library(orrery::plugin ALIAS orrery_plugin)

set(exports ${PROJECT_SOURCE_DIR}/cmake/liborrery.map)
add_library(orrery_library SHARED $<TARGET_OBJECTS:orrery_api>)
target_link_libraries(orrery_library PUBLIC orrery_headers PRIVATE orrery_job orrery_threads)
target_link_options(orrery_library PRIVATE LINKER:--version-script=${exports})
set_target_properties(orrery_library PROPERTIES
  OUTPUT_NAME orrery EXPORT_NAME orrery VERSION ${PROJECT_VERSION} SOVERSION 0
  LINKER_LANGUAGE C LINK_DEPENDS ${exports})
add_library(orrery::orrery ALIAS orrery_library)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/orrery)
install(TARGETS orrery_library orrery_plugin orrery_headers EXPORT orrery)
install(DIRECTORY include/orrery TYPE INCLUDE)
install(EXPORT orrery NAMESPACE orrery:: FILE orreryConfig.cmake DESTINATION ${package})
write_basic_package_version_file(orreryConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/orreryConfigVersion.cmake DESTINATION ${package})

# Its paths start from the file's own place, so that the installed tree may be moved.
file(RELATIVE_PATH includes ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/orrery.pc.in orrery.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/orrery.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_subdirectory(scenarios/native)
