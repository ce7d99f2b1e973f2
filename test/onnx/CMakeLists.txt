find_package(Protobuf REQUIRED)
find_path(ONNX_NODE_TESTS test_abs PATHS /usr/share/libonnx-testdata/data/node REQUIRED)

add_executable(onnx_test copies.cc elementwise.cc main.cc model.cc normalization.cc)
set_target_properties(onnx_test PROPERTIES CXX_STANDARD 20 UNITY_BUILD ON)
target_compile_definitions(onnx_test PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx)
target_compile_options(onnx_test PRIVATE -O0 -Wno-missing-field-initializers)
target_link_libraries(onnx_test PRIVATE lanewise fp16 onnx_proto protobuf::libprotobuf)
lanewise_test_each_isa(onnx onnx_test ${ONNX_NODE_TESTS} ${PROJECT_SOURCE_DIR}/docs/conformance.md)
