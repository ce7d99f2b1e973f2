# Defines the imported target NAME from its library and header, unless a parent project already
# has one. Distributions ship pthreadpool and cpuinfo without working CMake packages.
function(lanewise_import name)
  if(TARGET ${name})
    return()
  endif()
  if(TARGET ${name}::${name}) # from the library's own CMake package
    add_library(${name} INTERFACE IMPORTED)
    target_link_libraries(${name} INTERFACE ${name}::${name})
    return()
  endif()
  find_library(${name}_LIBRARY ${name} REQUIRED)
  find_path(${name}_INCLUDE_DIR ${name}.h REQUIRED)
  add_library(${name} UNKNOWN IMPORTED)
  set_target_properties(${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()
