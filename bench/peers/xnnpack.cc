// XNNPACK's operator API. It has no backward pass and no batch norm, and its only strided views
// are the rows of a unary operator.
#include <pthreadpool.h>
#include <xnnpack.h>

#include <cmath>
#include <map>
#include <memory>

#include "common/steps.h"
#include "peers/contender.h"

namespace bench {
namespace {

const std::map<std::string, xnn_unary_operator> kUnary = {
    {"identity", xnn_unary_convert},
    {"relu", xnn_unary_clamp},
    {"clamp", xnn_unary_clamp},
    {"leaky_relu", xnn_unary_leaky_relu},
    {"elu", xnn_unary_elu},
    {"hardswish", xnn_unary_hardswish},
    {"sigmoid", xnn_unary_sigmoid},
    {"tanh", xnn_unary_tanh},
    {"gelu", xnn_unary_gelu},
    {"abs", xnn_unary_abs},
    {"neg", xnn_unary_negate},
    {"sign", xnn_unary_sign},
    {"square", xnn_unary_square},
    {"sqrt", xnn_unary_square_root},
    {"rsqrt", xnn_unary_reciprocal_square_root},
    {"exp", xnn_unary_exp},
    {"log", xnn_unary_log},
    {"sin", xnn_unary_sine},
    {"cos", xnn_unary_cosine},
    {"floor", xnn_unary_floor},
    {"ceil", xnn_unary_ceiling},
    {"round", xnn_unary_bankers_rounding}};
const std::map<std::string, xnn_binary_operator> kBinary = {
    {"add", xnn_binary_add},
    {"sub", xnn_binary_subtract},
    {"mul", xnn_binary_multiply},
    {"div", xnn_binary_divide},
    {"min", xnn_binary_minimum},
    {"max", xnn_binary_maximum},
    {"squared_difference", xnn_binary_squared_difference},
    {"prelu", xnn_binary_prelu},
    {"copysign", xnn_binary_copysign},
    {"pow", xnn_binary_pow}};
const std::map<lw_dtype, xnn_datatype> kTypes = {
    {LW_F32, xnn_datatype_fp32},  {LW_F16, xnn_datatype_fp16},  {LW_BF16, xnn_datatype_bf16},
    {LW_I32, xnn_datatype_int32}, {LW_QS8, xnn_datatype_qint8}, {LW_QU8, xnn_datatype_quint8}};

pthreadpool_t pool = nullptr;

struct Tensor {
  explicit Tensor(const View& view)
      : type(kTypes.at(view.dtype)),
        quantization{view.quantization.zero_point, view.quantized() ? view.quantization.scale : 1},
        shape(view.shape.begin(), view.shape.end()),
        data(view.data) {}
  xnn_datatype type;
  xnn_quantization_params quantization;
  std::vector<size_t> shape;
  void* data;
};

struct Unary {
  explicit Unary(const Case& c) : kind(kUnary.at(c.op)), x(c.a()), y(c.y), rows(c.y.count()) {
    const auto [alpha, beta] = parameters(c.op);
    params.clamp = {alpha, c.op == "relu" ? INFINITY : beta};  // alpha leads the whole union
    if (c.a().strides.empty() && c.y.strides.empty()) return;
    rows = x.shape[0];
    columns = x.shape[1];
    x_stride = c.a().explicit_strides()[0];
    y_stride = c.y.explicit_strides()[0];
  }
  static bool supports(const Case& c) {
    const auto in_rows = [](const View& view) {
      return view.strides.empty() || (view.strides.size() == 2 && view.strides[1] == 1);
    };
    return kUnary.contains(c.op) && in_rows(c.a()) && in_rows(c.y);
  }
  xnn_status create(xnn_operator_t* op) const {
    return xnn_create_unary_elementwise_nc(kind, x.type, y.type, &params, &x.quantization,
                                           &y.quantization, 0, op);
  }
  xnn_status reshape(xnn_operator_t op) const {
    return xnn_reshape_unary_elementwise_nc(op, rows, columns, x_stride, y_stride, pool);
  }
  xnn_status setup(xnn_operator_t op) const {
    return xnn_setup_unary_elementwise_nc(op, x.data, y.data);
  }
  xnn_status one_shot() const {
    return xnn_run_unary_elementwise_nc(kind, x.type, y.type, &params, &x.quantization,
                                        &y.quantization, 0, rows, columns, x_stride, y_stride, pool,
                                        x.data, y.data);
  }
  xnn_unary_operator kind;
  xnn_unary_params params{};
  Tensor x, y;
  size_t rows, columns = 1, x_stride = 1, y_stride = 1;
};

struct Binary {
  explicit Binary(const Case& c) : kind(kBinary.at(c.op)), a(c.a()), b(c.b()), y(c.y) {}
  static bool supports(const Case& c) {
    return kBinary.contains(c.op) && c.a().strides.empty() && c.b().strides.empty() &&
           c.y.strides.empty();
  }
  xnn_status create(xnn_operator_t* op) const {
    return xnn_create_binary_elementwise_nd(kind, y.type, &a.quantization, &b.quantization,
                                            &y.quantization, 0, op);
  }
  xnn_status reshape(xnn_operator_t op) const {
    return xnn_reshape_binary_elementwise_nd(op, a.shape.size(), a.shape.data(), b.shape.size(),
                                             b.shape.data(), pool);
  }
  xnn_status setup(xnn_operator_t op) const {
    return xnn_setup_binary_elementwise_nd(op, a.data, b.data, y.data);
  }
  xnn_status one_shot() const {
    return xnn_run_binary_elementwise_nd(
        kind, y.type, &a.quantization, &b.quantization, &y.quantization, 0, a.shape.size(),
        a.shape.data(), b.shape.size(), b.shape.data(), a.data, b.data, y.data, pool);
  }
  xnn_binary_operator kind;
  Tensor a, b, y;
};

template <typename Calls>
Job job(const Case& c) {
  if (!Calls::supports(c)) return {};
  const Calls calls(c);
  xnn_operator_t created = nullptr;
  if (calls.create(&created)) return {};
  const std::shared_ptr<xnn_operator> op(created, xnn_delete_operator);
  if (calls.reshape(created) || calls.setup(created)) return {};
  switch (c.call) {
    case Call::kRun: return [op] { xnn_run_operator(op.get(), pool); };
    case Call::kCreate:
      return [calls] {
        xnn_operator_t fresh = nullptr;
        calls.create(&fresh);
        xnn_delete_operator(fresh);
      };
    case Call::kOneShot: return calls.one_shot() ? Job() : [calls] { calls.one_shot(); };
    default:
      return alternating(c, [&](const Case& turn) {
        return [op, calls = Calls(turn), reshape = c.call == Call::kReshape] {
          if (reshape) calls.reshape(op.get());
          calls.setup(op.get());
        };
      });
  }
}

Job prepare(const Case& c) {
  if (c.backward || !c.activation.empty()) return {};
  if (c.kind == Kind::kUnary) return job<Unary>(c);
  return c.kind == Kind::kBinary ? job<Binary>(c) : Job();
}

}  // namespace

std::vector<Job> ways(const Case& c, int threads) {
  if (pool == nullptr && threads > 1) pool = pthreadpool_create(threads);
  xnn_initialize(nullptr);
  if (c.op == "swiglu" && c.call == Call::kRun) {  // it has no silu
    return {in_sequence(
        step_cases(c,
                   {{"y", "sigmoid", {"a"}}, {"y", "mul", {"y", "a"}}, {"y", "mul", {"y", "b"}}}),
        prepare)};
  }
  return fused_and_separate(c, prepare);
}

}  // namespace bench
