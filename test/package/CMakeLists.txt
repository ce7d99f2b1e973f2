# scripts/test package also builds the two consumers outside this tree, in each way of linking.
add_executable(consumer_c consumer.c)
add_executable(consumer_cc consumer.cc)

add_executable(beside_xnnpack beside_xnnpack.c)
target_link_libraries(beside_xnnpack PRIVATE XNNPACK pthreadpool)

add_executable(headers_test headers_test.cc)
target_include_directories(headers_test PRIVATE ..)
target_compile_options(headers_test PRIVATE -O0 -Wno-missing-field-initializers)
target_link_libraries(headers_test PRIVATE GTest::gtest)

foreach(program consumer_c consumer_cc beside_xnnpack headers_test)
  target_link_libraries(${program} PRIVATE lanewise)
  set_target_properties(${program} PROPERTIES CXX_STANDARD 20)
  add_test(NAME client.${program} COMMAND ${program})
endforeach()
