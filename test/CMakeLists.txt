if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/accuracy/CMakeLists.txt) # TEMPORARY
  add_subdirectory(accuracy)
endif()
