# What `cmake --install` puts under a prefix, and the Debian package that `cpack` makes of it.
# No installed file names the prefix, so the whole tree may be moved.
set(share ${CMAKE_INSTALL_DATADIR}/orrery)

install(TARGETS orrery)
install(PROGRAMS tools/orrery-report TYPE BIN)
# Under /usr this is on Python's path; under any prefix, orrery-report finds it from bin/.
install(DIRECTORY tools/orrery DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)
install(DIRECTORY jobs scenarios slurm tools/schemas DESTINATION ${share} USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md LICENSE TYPE DOC)
foreach(command orrery orrery-report)
  install(FILES tools/completion.bash RENAME ${command}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()

# So that build/ has both programs.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools/orrery-report ${PROJECT_BINARY_DIR}/orrery-report
     SYMBOLIC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Orrery authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs sweeps of state-machine models over MPI ranks and threads, into one HDF5 log.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
# The program runs without these. A compiler serves the native back end, and Python the report.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gcc, libc6-dev, python3-h5py, python3-matplotlib, python3-pandas")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, hdf5-tools, slurm-client")
include(CPack)
