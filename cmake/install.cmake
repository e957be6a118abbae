include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/latune")

install(TARGETS latune latune_static EXPORT latune INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS latune_cli)
install(TARGETS latune_worker DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/latune")
install(DIRECTORY include/latune TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
# The manual links to the examples and the headers.
install(DIRECTORY docs examples include TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

install(EXPORT latune NAMESPACE latune:: FILE latune-config.cmake DESTINATION "${package_directory}")
write_basic_package_version_file(latune-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/latune-config-version.cmake" DESTINATION "${package_directory}")

# The file finds the prefix from its own place, so an installation can be moved.
file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN latune_needs " -l" needs)
configure_file(cmake/latune.pc.in latune.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/latune.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "The latune authors")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gnuplot-nox)
  include(CPack)
endif()
