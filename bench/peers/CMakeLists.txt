set(LANEWISE_PEERS_DIR "" CACHE PATH "Where bench/peers/build installed the peers")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${LANEWISE_PEERS_DIR}")

add_library(contender_main STATIC contender.cc)
target_link_libraries(contender_main PUBLIC bench_cases)
add_custom_target(contenders)

# add_contender(NAME SOURCE LIBRARY...)
function(add_contender name source)
  add_executable(contender_${name} ${source})
  set_target_properties(contender_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(contender_${name} PRIVATE contender_main ${ARGN})
  add_dependencies(contenders contender_${name})
endfunction()

add_contender(lanewise lanewise.cc bench_lanewise_job pthreadpool)
add_contender(apart lanewise.cc bench_lanewise_job pthreadpool)
target_compile_definitions(contender_lanewise PRIVATE APART=0)
target_compile_definitions(contender_apart PRIVATE APART=1)

if(NOT LANEWISE_PEERS_DIR)
  return()
endif()

add_contender(traffic traffic.cc pthreadpool)
target_compile_options(contender_traffic PRIVATE -O2 -march=native)

# add_peer(NAME ENVIRONMENT HEADERS LIBRARY...)
function(add_peer name environment headers)
  set(root "${LANEWISE_PEERS_DIR}/${environment}")
  add_contender(${name} ${name}.cc ${ARGN})
  target_include_directories(contender_${name} SYSTEM PRIVATE "${root}/${headers}")
  target_link_directories(contender_${name} PRIVATE "${root}/lib")
  target_link_options(contender_${name} PRIVATE LINKER:--allow-shlib-undefined)
endfunction()

add_peer(onednn peers include dnnl omp)
add_peer(pytorch peers include torch_cpu c10)
add_peer(xnnpack torch-2.10 lib/python3.14/site-packages/torch/include torch_cpu)
