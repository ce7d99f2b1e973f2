# One script with the module inside, so that the page needs no server.
add_executable(web module.c)
target_link_libraries(web PRIVATE lanewise::lanewise)
target_link_options(web PRIVATE --no-entry -sMODULARIZE -sEXPORT_NAME=loadLanewise -sSINGLE_FILE
  -sENVIRONMENT=web -sEXPORTED_FUNCTIONS=_malloc,_free,_lw_isa_name,_lw_last_error
  -sEXPORTED_RUNTIME_METHODS=UTF8ToString,HEAPF32 -sTOTAL_STACK=256KB)
if(wasmsimd IN_LIST LANEWISE_SKIP_ISAS)
  set_target_properties(web PROPERTIES OUTPUT_NAME lanewise-scalar)
else()
  set_target_properties(web PROPERTIES OUTPUT_NAME lanewise-simd)
endif()
configure_file(index.html index.html COPYONLY)
