# Builds SOURCE as a program, and tests that it prints EXPECTED.
function(lanewise_example source expected)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE lanewise::lanewise ${ARGN})
  add_test(NAME example.${name} COMMAND ${name})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "= ${expected}\n")
endfunction()

if(TARGET pthreadpool)
  lanewise_example(demo.c "0.75 0.5 0.25 0.25 0 1.25" pthreadpool)
endif()
lanewise_example(chains/swiglu.c "1.462 -0.8068 0 -1.762")
lanewise_example(chains/bias_gelu_residual.c "1.841 1.841 4.954 4")
lanewise_example(chains/normalize_image.c "-2.118 -2.036 -1.804 2.249 2.429 2.64")
lanewise_example(chains/scaled_add.c "6 12 18")
lanewise_example(chains/adam.c "0.7 2.3 3" $<$<BOOL:${UNIX}>:m>)

if(EMSCRIPTEN AND NOT CMAKE_C_FLAGS MATCHES -pthread) # threads would need a server
  add_subdirectory(web)
endif()
