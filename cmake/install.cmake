include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lanewise)
install(TARGETS lanewise EXPORT lanewise INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT lanewise NAMESPACE lanewise:: FILE lanewise-targets.cmake DESTINATION ${package_dir})

# A static library leaves its dependencies for the program to link.
set(consumer_libraries)
set(consumer_flags)
set(consumer_needs_cuda FALSE)
if(NOT BUILD_SHARED_LIBS)
  set(consumer_libraries ${LANEWISE_LIBRARIES})
  list(TRANSFORM LANEWISE_LIBRARIES PREPEND -l OUTPUT_VARIABLE consumer_flags)
  if(LANEWISE_CUDA)
    set(consumer_needs_cuda TRUE)
    list(APPEND consumer_flags -L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lrt)
  endif()
  list(APPEND consumer_flags -lm -pthread)
  list(JOIN consumer_flags " " consumer_flags)
endif()

configure_file(cmake/lanewise-config.cmake.in lanewise-config.cmake @ONLY)
write_basic_package_version_file(lanewise-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/import.cmake ${PROJECT_BINARY_DIR}/lanewise-config.cmake
              ${PROJECT_BINARY_DIR}/lanewise-config-version.cmake
        DESTINATION ${package_dir})

# Paths relative to the .pc file, so that `cmake --install --prefix` and moving the tree both work.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lanewise.pc.in lanewise.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lanewise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
