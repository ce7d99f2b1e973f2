#include "common/case.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <sstream>
#include <stdexcept>

#include "common/steps.h"

namespace bench {
namespace {

template <typename T>
T look_up(const std::map<std::string, T>& table, const std::string& name) {
  if (!table.contains(name)) throw std::invalid_argument("unknown word '" + name + "'");
  return table.at(name);
}

Shape parse_numbers(const std::string& text) {
  Shape numbers;
  for (const std::string& number : split(text, 'x')) numbers.push_back(std::stoll(number));
  if (numbers.empty() || std::ranges::min(numbers) < 1) {
    throw std::invalid_argument("sizes and strides are positive");
  }
  return numbers;
}

View parse_view(const std::string& text) {
  const auto layout_and_offset = split(text, '+');
  const auto layout = split(layout_and_offset.at(0), ':');
  View view;
  view.shape = parse_numbers(layout.at(0));
  if (layout.size() > 1) view.strides = parse_numbers(layout[1]);
  if (layout_and_offset.size() > 1) view.offset = parse_numbers(layout_and_offset[1]).front();
  if (view.explicit_strides().size() != view.shape.size()) {
    throw std::invalid_argument("a view has one stride per dimension");
  }
  return view;
}

Shape broadcast_shape(const std::vector<View>& views) {
  Shape shape;
  for (const View& view : views) {
    if (view.shape.size() > shape.size()) {
      shape.insert(shape.begin(), view.shape.size() - shape.size(), 1);
    }
    std::transform(view.shape.rbegin(), view.shape.rend(), shape.rbegin(), shape.rbegin(),
                   [](int64_t a, int64_t b) {
                     if (a == b || a == 1 || b == 1) return std::max(a, b);
                     throw std::invalid_argument("the shapes do not broadcast");
                   });
  }
  return shape;
}

void set_type(View& view, const std::string& name, lw_quantization as_signed) {
  view.dtype = look_up<lw_dtype>({{"f32", LW_F32},
                                  {"f16", LW_F16},
                                  {"bf16", LW_BF16},
                                  {"i32", LW_I32},
                                  {"qs8", LW_QS8},
                                  {"qu8", LW_QU8}},
                                 name);
  if (view.quantized()) view.quantization = as_signed;
  if (view.dtype == LW_QU8) view.quantization.zero_point += 128;
}

void set_operation(Case& c, const std::string& kind, const std::string& op) {
  c.kind = look_up<Kind>({{"unary", Kind::kUnary},
                          {"unary_backward", Kind::kUnary},
                          {"binary", Kind::kBinary},
                          {"binary_backward", Kind::kBinary},
                          {"batch_norm", Kind::kBatchNorm},
                          {"chain", Kind::kChain}},
                         kind);
  c.op = op;
  c.forward = !kind.ends_with("_backward");
  c.backward = !c.forward || op.ends_with("+backward");
  if (c.kind == Kind::kBatchNorm) {
    c.training = look_up<bool>(
        {{"eval", false}, {"eval+backward", false}, {"train", true}, {"train+backward", true}}, op);
  }
}

void add_operand(Case& c, const std::string& word) {
  if (word.starts_with("y=")) {
    c.y = parse_view(word.substr(2));
  } else if (word.find_first_of("0123456789") == 0) {
    c.inputs.push_back(parse_view(word));
  } else if (word == "first" || word == "last") {
    c.channels_last = word == "last";
  } else if (word == "residual") {
    c.residual = true;
  } else {
    c.activation = word;
  }
}

Case parse_words(std::vector<std::string> words) {
  const std::map<std::string, Call> calls = {{"create", Call::kCreate},
                                             {"setup", Call::kSetup},
                                             {"reshape", Call::kReshape},
                                             {"oneshot", Call::kOneShot}};
  Case c;
  if (!words.empty() && calls.contains(words[0])) {
    c.call = calls.at(words[0]);
    words.erase(words.begin());
  }
  if (words.size() < 4) throw std::invalid_argument("expected a kind, function, type and shape");
  set_operation(c, words[0], words[1]);
  for (size_t i = 3; i < words.size(); i++) add_operand(c, words[i]);

  size_t inputs = c.kind == Kind::kBinary ? 2 : 1;
  if (c.kind == Kind::kChain) inputs = chain(c.op).inputs;
  if (c.inputs.size() != inputs) {
    throw std::invalid_argument("expected " + std::to_string(inputs) + " input views");
  }
  if (c.residual) {
    if (c.backward) throw std::invalid_argument("a residual is for the forward modes");
    c.inputs.push_back(c.a());
  }
  const Shape shape = broadcast_shape(c.inputs);
  if (c.y.shape.empty()) c.y.shape = shape;
  if (c.y.shape != shape) throw std::invalid_argument("y lacks the broadcast shape");

  const auto types = split(words[2], '>');
  for (size_t i = 0; i < c.inputs.size(); i++) {
    set_type(c.inputs[i], i == 0 ? types.at(0) : types.back(), {0.05F, 3});
  }
  set_type(c.y, types.back(), {0.1F, -5});
  if (c.kind == Kind::kChain && c.a().quantized()) c.inputs[0].quantization = {1, 0};  // pixels
  return c;
}

}  // namespace

int64_t View::count() const {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

int64_t View::element_size() const {
  if (quantized()) return 1;
  return dtype == LW_F16 || dtype == LW_BF16 ? 2 : 4;
}

Shape View::explicit_strides() const {
  if (!strides.empty()) return strides;
  Shape dense(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), dense.rbegin(), int64_t{1},
                      std::multiplies<>());
  return dense;
}

Parameters parameters(const std::string& function) {
  if (function == "clamp") return {0, 6};
  if (function == "leaky_relu") return {0.1F, 0};
  if (function == "elu") return {1, 0};
  if (function == "hardsigmoid") return {1.0F / 6, 0.5F};
  return {};
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

Case parse_case(const std::string& line) try {
  return parse_words(split(line, ' '));
} catch (const std::logic_error& error) {
  throw std::invalid_argument("bad case '" + line + "': " + error.what());
}

Case variant(Case c) {
  const auto axis = std::ranges::find_if(c.y.shape, [](int64_t size) { return size > 1; });
  const auto from_end = static_cast<size_t>(c.y.shape.end() - axis);
  const auto vary = [&](View& view) {
    if (c.call == Call::kSetup) {
      if (view.data != nullptr) view.data = static_cast<char*>(view.data) + 64;
    } else if (from_end > 0 && from_end <= view.shape.size()) {
      int64_t& size = view.shape[view.shape.size() - from_end];
      size = std::max<int64_t>(size - 1, 1);
    }
  };
  std::ranges::for_each(c.inputs, vary);
  for (View* view : {&c.y, &c.dy, &c.da, &c.db}) vary(*view);
  return c;
}

}  // namespace bench
