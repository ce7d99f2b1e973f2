#include "model.h"

#include <fp16.h>
#include <onnx/onnx_pb.h>

#include <cstring>
#include <fstream>
#include <numeric>

namespace conformance {
namespace {

template <class Message>
Message Parse(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  Message message;
  if (!file || !message.ParseFromIstream(&file)) throw std::runtime_error("bad " + path.string());
  return message;
}

template <class T>
T Element(const Tensor& tensor, int64_t i) {
  T value;
  std::memcpy(&value, &tensor.bytes.at(i * sizeof value), sizeof value);
  return value;
}

size_t ElementSize(const std::string& type) {
  return type.ends_with("8") ? 1 : type.ends_with("16") ? 2 : type.ends_with("64") ? 8 : 4;
}

Tensor ToTensor(const onnx::TensorProto& proto) {
  Tensor tensor = {onnx::TensorProto::DataType_Name(proto.data_type()),
                   {proto.dims().begin(), proto.dims().end()},
                   proto.raw_data()};
  // Values outside raw_data are widened to 32 bits or more; the low bytes come first.
  const auto append = [&](const auto& values) {
    for (const auto& value : values) {
      tensor.bytes.append(reinterpret_cast<const char*>(&value), ElementSize(tensor.type));
    }
  };
  append(proto.float_data());
  append(proto.int32_data());
  append(proto.int64_data());
  return tensor;
}

Attribute ToAttribute(const onnx::AttributeProto& proto) {
  return {proto.has_f() ? proto.f() : static_cast<double>(proto.i()),
          {proto.ints().begin(), proto.ints().end()},
          proto.name() == "to" ? onnx::TensorProto::DataType_Name(proto.i()) : proto.s(),
          ToTensor(proto.t())};
}

template <class Values>
std::vector<std::string> TensorNames(const Values& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const auto& value : values) {
    names.push_back(value.type().has_tensor_type() ? value.name() : "");
  }
  return names;
}

}  // namespace

int64_t Product(lanewise::Dimensions sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

Tensor Tensor::Unwritten(const std::string& type, const Shape& shape) {
  return {type, shape, std::string(Product(shape) * ElementSize(type), '\x5a')};
}

lw_dtype Tensor::dtype() const {
  static const std::map<std::string, lw_dtype> dtypes = {{"FLOAT", LW_F32},     {"FLOAT16", LW_F16},
                                                         {"BFLOAT16", LW_BF16}, {"INT32", LW_I32},
                                                         {"INT8", LW_QS8},      {"UINT8", LW_QU8}};
  if (!dtypes.contains(type)) throw Excluded("no " + type + " type");
  return dtypes.at(type);
}

double Tensor::operator[](int64_t i) const {
  if (type == "INT64") return static_cast<double>(Element<int64_t>(*this, i));
  switch (dtype()) {
    case LW_F16: return fp16_ieee_to_fp32_value(Element<uint16_t>(*this, i));
    case LW_BF16: return fp32_from_bits(uint32_t{Element<uint16_t>(*this, i)} << 16);
    case LW_I32: return Element<int32_t>(*this, i);
    case LW_QS8: return Element<int8_t>(*this, i);
    case LW_QU8: return Element<uint8_t>(*this, i);
    default: return Element<float>(*this, i);
  }
}

Shape Tensor::integers() const {
  Shape values(count());
  for (int64_t i = 0; i < count(); i++) values[i] = static_cast<int64_t>((*this)[i]);
  return values;
}

Model ReadModel(const std::filesystem::path& test) {
  const onnx::GraphProto graph = Parse<onnx::ModelProto>(test / "model.onnx").graph();
  Model model = {{}, TensorNames(graph.input()), TensorNames(graph.output())};
  for (const onnx::NodeProto& proto : graph.node()) {
    Node node = {proto.op_type(),
                 {proto.input().begin(), proto.input().end()},
                 {proto.output().begin(), proto.output().end()}};
    for (const auto& attribute : proto.attribute()) {
      node.attributes[attribute.name()] = ToAttribute(attribute);
    }
    model.nodes.push_back(node);
  }
  return model;
}

Tensors ReadTensors(const std::filesystem::path& test, const std::string& kind,
                    const std::vector<std::string>& names) {
  Tensors tensors;
  for (size_t i = 0; i < names.size(); i++) {
    if (names[i].empty()) throw Excluded("no sequences or optionals");
    const auto path = test / "test_data_set_0" / (kind + "_" + std::to_string(i) + ".pb");
    Tensor& tensor = tensors[names[i]] = ToTensor(Parse<onnx::TensorProto>(path));
    // NumPy has no bfloat16, so the tests store it as uint16.
    if (tensor.type == "UINT16" && test.filename().string().find("BFLOAT16") != std::string::npos) {
      tensor.type = "BFLOAT16";
    }
  }
  return tensors;
}

}  // namespace conformance
