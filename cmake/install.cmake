# What `cmake --install` puts under a prefix, and the Debian package that `cpack` makes of it.
# No installed file names the prefix, so the whole tree may be moved.
set(share ${CMAKE_INSTALL_DATADIR}/orrery)

install(TARGETS orrery)
install(PROGRAMS tools/orrery-python tools/orrery-report TYPE BIN)
# Under /usr this is on Python's path; under any prefix, orrery-python finds it from bin/.
install(DIRECTORY tools/orrery DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)
install(DIRECTORY jobs scenarios slurm tools/schemas DESTINATION ${share} USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)  # where Debian looks for it
foreach(command orrery orrery-report)
  install(FILES tools/completion.bash RENAME ${command}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()

# So that build/ has all the programs.
foreach(script orrery-python orrery-report)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools/${script} ${PROJECT_BINARY_DIR}/${script} SYMBOLIC)
endforeach()

# A library that is linked into the program takes its licence along: the notice of the Debian package
# that owns it, or else the file that ORRERY_NOTICE_<name> names. Without one, cpack refuses.
function(orrery_install_notice name library)
  file(REAL_PATH ${library} library)
  execute_process(COMMAND dpkg-query --search ${library} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX REPLACE ":.*" "" owner "${owner}")
  find_file(ORRERY_NOTICE_${name} copyright PATHS /usr/share/doc/${owner} NO_DEFAULT_PATH)
  if(EXISTS "${ORRERY_NOTICE_${name}}")
    file(REAL_PATH ${ORRERY_NOTICE_${name}} notice)
    install(FILES ${notice} TYPE DOC RENAME copyright.${name})
  else()
    file(APPEND ${CPACK_PROJECT_CONFIG_FILE} "message(FATAL_ERROR \"${name} is linked statically, "
         "so a package needs its licence: configure with -DORRERY_NOTICE_${name}=FILE\")\n")
  endif()
endfunction()

set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/missing_notices.cmake)
file(WRITE ${CPACK_PROJECT_CONFIG_FILE} "")
list(GET HDF5_C_LIBRARIES 0 hdf5)
if((ORRERY_STATIC_HDF5 AND HDF5_ARCHIVE_LINKS) OR hdf5 MATCHES "\\.a$")
  orrery_install_notice(hdf5 ${hdf5})
endif()
# Any other library is static only where the search for it found an archive.
get_cmake_property(searches CACHE_VARIABLES)
list(FILTER searches INCLUDE REGEX "_LIBRARY$")
foreach(search ${searches})
  if("${${search}}" MATCHES "/lib([^/]+)\\.a$")
    orrery_install_notice(${CMAKE_MATCH_1} ${${search}})
  endif()
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Orrery authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Sweeps state-machine models over MPI ranks and threads, into one HDF5 log.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
# The program runs without these. A compiler serves the native back end, and Python the report
# and studies.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gcc, libc6-dev, python3-h5py, python3-matplotlib, python3-numpy, python3-pandas, \
python3-pillow, python3-scipy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, hdf5-tools, slurm-client")
include(CPack)
