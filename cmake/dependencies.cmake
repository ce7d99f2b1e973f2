# Provides the targets pthreadpool and cpuinfo, where they are wanted.
include(${CMAKE_CURRENT_LIST_DIR}/import.cmake)

option(LANEWISE_USE_PTHREADPOOL "Accept a pthreadpool in lw_context" ON)
option(LANEWISE_USE_CPUINFO "Choose the ISA and read cache sizes through cpuinfo" ON)

set(LANEWISE_LIBRARIES)
if(LANEWISE_USE_PTHREADPOOL)
  list(APPEND LANEWISE_LIBRARIES pthreadpool)
endif()
if(LANEWISE_USE_CPUINFO)
  list(APPEND LANEWISE_LIBRARIES cpuinfo)
endif()
foreach(library IN LISTS LANEWISE_LIBRARIES)
  lanewise_import(${library})
endforeach()
