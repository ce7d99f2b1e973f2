// oneDNN's primitives, created ahead of time, with post-ops where it offers them.
#include <omp.h>

#include <dnnl.hpp>
#include <map>
#include <utility>

#include "common/steps.h"
#include "peers/contender.h"

namespace bench {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using dnnl::prop_kind;
using enum dnnl::algorithm;

struct Eltwise {
  algorithm kind;
  Parameters parameters = {};
};
const std::map<std::string, Eltwise> kUnary = {
    {"relu", {eltwise_relu}},
    {"clamp", {eltwise_clip, parameters("clamp")}},
    {"leaky_relu", {eltwise_relu, parameters("leaky_relu")}},
    {"elu", {eltwise_elu, parameters("elu")}},
    {"hardsigmoid", {eltwise_hardsigmoid, parameters("hardsigmoid")}},
    {"hardswish", {eltwise_hardswish, parameters("hardsigmoid")}},
    {"sigmoid", {eltwise_logistic}},
    {"tanh", {eltwise_tanh}},
    {"gelu", {eltwise_gelu_erf}},
    {"gelu_tanh", {eltwise_gelu_tanh}},
    {"silu", {eltwise_swish, {1}}},
    {"softplus", {eltwise_soft_relu, {1}}},
    {"mish", {eltwise_mish}},
    {"abs", {eltwise_abs}},
    {"neg", {eltwise_linear, {-1}}},
    {"square", {eltwise_square}},
    {"sqrt", {eltwise_sqrt}},
    {"reciprocal", {eltwise_pow, {1, -1}}},
    {"exp", {eltwise_exp}},
    {"log", {eltwise_log}},
    {"round", {eltwise_round}}};
const std::map<std::string, algorithm> kFromOutput = {{"relu", eltwise_relu_use_dst_for_bwd},
                                                      {"sigmoid", eltwise_logistic_use_dst_for_bwd},
                                                      {"tanh", eltwise_tanh_use_dst_for_bwd},
                                                      {"sqrt", eltwise_sqrt_use_dst_for_bwd},
                                                      {"exp", eltwise_exp_use_dst_for_bwd}};
const std::map<std::string, algorithm> kBinary = {{"add", binary_add}, {"sub", binary_sub},
                                                  {"mul", binary_mul}, {"div", binary_div},
                                                  {"min", binary_min}, {"max", binary_max}};
const std::map<lw_dtype, memory::data_type> kTypes = {
    {LW_F32, memory::data_type::f32},   {LW_F16, memory::data_type::f16},
    {LW_BF16, memory::data_type::bf16}, {LW_I32, memory::data_type::s32},
    {LW_QS8, memory::data_type::s8},    {LW_QU8, memory::data_type::u8}};

const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
const dnnl::stream queue(cpu);

using Tensors = std::map<int, memory>;

// Creation finds the primitive in oneDNN's cache after the first time.
struct Primitive {
  std::function<dnnl::primitive()> create;
  Tensors tensors;
};

memory tensor(View view, const Case& c) {
  const size_t missing = c.y.shape.size() - view.shape.size();
  view.shape.insert(view.shape.begin(), missing, 1);
  if (!view.strides.empty()) view.strides.insert(view.strides.begin(), missing, view.count());
  Shape strides = view.explicit_strides();
  if (c.channels_last) {
    for (Shape* dims : {&view.shape, &strides}) {
      std::rotate(dims->begin() + 1, dims->end() - 1, dims->end());
    }
  }
  return {{view.shape, kTypes.at(view.dtype), strides}, cpu, view.data};
}

template <typename T>
memory scalar(T value, memory::data_type type) {
  memory result({{1}, type, memory::format_tag::a}, cpu);
  *static_cast<T*>(result.get_data_handle()) = value;
  return result;
}

Primitive reorder(const Case& c) {
  Tensors tensors = {{DNNL_ARG_SRC, tensor(c.a(), c)}, {DNNL_ARG_DST, tensor(c.y, c)}};
  dnnl::primitive_attr attr;
  for (const auto& [index, view] : {std::pair{DNNL_ARG_SRC, c.a()}, {DNNL_ARG_DST, c.y}}) {
    if (!view.quantized() || view.quantization.scale == 1) continue;
    attr.set_scales_mask(index, 0);
    attr.set_zero_points_mask(index, 0);
    tensors[DNNL_ARG_ATTR_SCALES | index] = scalar(view.quantization.scale, memory::data_type::f32);
    tensors[DNNL_ARG_ATTR_ZERO_POINTS | index] =
        scalar(view.quantization.zero_point, memory::data_type::s32);
  }
  return {[attr, x = tensors[DNNL_ARG_SRC], y = tensors[DNNL_ARG_DST]] {
            return dnnl::reorder(x, y, attr);
          },
          tensors};
}

Primitive unary(const Case& c) {
  const memory x = tensor(c.a(), c), y = tensor(c.y, c);
  const auto [alpha, beta] = kUnary.at(c.op).parameters;
  const bool from_output = c.backward && kFromOutput.contains(c.op);
  const algorithm kind = from_output ? kFromOutput.at(c.op) : kUnary.at(c.op).kind;
  const auto forward = [=, xd = x.get_desc(), yd = y.get_desc()](prop_kind purpose) {
    return dnnl::eltwise_forward::primitive_desc(cpu, purpose, kind, xd, yd, alpha, beta);
  };
  if (c.forward) {
    return {[=] { return dnnl::eltwise_forward(forward(prop_kind::forward_inference)); },
            {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, y}}};
  }
  const memory data = from_output ? y : x, dy = tensor(c.dy, c), dx = tensor(c.da, c);
  return {[=, hint = forward(prop_kind::forward_training)] {
            return dnnl::eltwise_backward(
                {cpu, kind, dx.get_desc(), dy.get_desc(), data.get_desc(), alpha, beta, hint});
          },
          {{from_output ? DNNL_ARG_DST : DNNL_ARG_SRC, data},
           {DNNL_ARG_DIFF_DST, dy},
           {DNNL_ARG_DIFF_SRC, dx}}};
}

// A binary operator, with the operators that follow on its result as post-ops.
Primitive binary(const std::vector<Case>& steps) {
  const Case& c = steps.front();
  const memory a = tensor(c.a(), c), b = tensor(c.b(), c), y = tensor(steps.back().y, c);
  Tensors tensors = {{DNNL_ARG_SRC_0, a}, {DNNL_ARG_SRC_1, b}, {DNNL_ARG_DST, y}};
  dnnl::post_ops ops;
  for (const Case& step : steps) {
    if (&step != &c && step.kind == Kind::kBinary) {
      const memory operand = tensor(step.b(), c);
      tensors[DNNL_ARG_ATTR_MULTIPLE_POST_OP(ops.len()) | DNNL_ARG_SRC_1] = operand;
      ops.append_binary(kBinary.at(step.op), operand.get_desc());
    }
    const std::string& function = step.kind == Kind::kUnary ? step.op : step.activation;
    if (function.empty()) continue;
    const Eltwise f = kUnary.at(function);
    ops.append_eltwise(f.kind, f.parameters.alpha, f.parameters.beta);
  }
  dnnl::primitive_attr attr;
  attr.set_post_ops(ops);
  return {[attr, kind = kBinary.at(c.op), ad = a.get_desc(), bd = b.get_desc(), yd = y.get_desc()] {
            return dnnl::binary({cpu, kind, ad, bd, yd, attr});
          },
          tensors};
}

// Gives every tensor another pointer than it had the time before.
Job move_tensors(const Tensors& tensors) {
  std::vector<std::pair<memory, char*>> handles;
  for (const auto& [index, value] : tensors) {
    handles.emplace_back(value, static_cast<char*>(value.get_data_handle()));
  }
  return [handles, shift = 0]() mutable {
    shift ^= 64;
    for (const auto& [value, data] : handles) value.set_data_handle(data + shift);
  };
}

// Executes through the C interface, which skips the C++ wrapper's per-call map.
Job job(const Primitive& p, Call call = Call::kRun) {
  std::vector<dnnl_exec_arg_t> args;
  for (const auto& [index, value] : p.tensors) args.push_back({index, value.get()});
  const auto execute = [args](const dnnl::primitive& primitive) {
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive.get(), queue.get(), args.size(), args.data()), "execute");
  };
  const dnnl::primitive primitive = p.create();
  switch (call) {
    case Call::kRun: return [p, primitive, execute] { execute(primitive); };
    case Call::kOneShot: return [p, execute] { execute(p.create()); };
    case Call::kSetup: return move_tensors(p.tensors);
    default: return [p] { p.create(); };
  }
}

Job batch_norm(const Case& c) {
  using dnnl::normalization_flags;
  const auto array = [&](float* data) {
    return memory({{c.channels()}, memory::data_type::f32, memory::format_tag::a}, cpu, data);
  };
  const memory x = tensor(c.a(), c), y = tensor(c.y, c);
  const memory::desc d = x.get_desc();
  auto flags = normalization_flags::use_scale | normalization_flags::use_shift;
  if (!c.training) flags |= normalization_flags::use_global_stats;
  if (c.activation == "relu") flags |= normalization_flags::fuse_norm_relu;
  if (c.residual || (!c.activation.empty() && c.activation != "relu")) return {};
  const prop_kind purpose =
      c.op == "eval" ? prop_kind::forward_inference : prop_kind::forward_training;
  const auto describe = [=] {
    return dnnl::batch_normalization_forward::primitive_desc(cpu, purpose, d, y.get_desc(),
                                                             kEpsilon, flags);
  };
  const auto hint = describe();
  Tensors shared = {{DNNL_ARG_SRC, x},
                    {DNNL_ARG_MEAN, array(c.arrays.running_mean)},
                    {DNNL_ARG_VARIANCE, array(c.arrays.running_var)},
                    {DNNL_ARG_SCALE, array(c.arrays.scale)}};
  if (hint.workspace_desc().get_size() > 0) {
    shared[DNNL_ARG_WORKSPACE] = memory(hint.workspace_desc(), cpu);
  }
  std::vector<Job> passes;
  const auto add = [&](Primitive p) {
    p.tensors.insert(shared.begin(), shared.end());
    passes.push_back(job(p, c.call));
  };
  if (c.forward) {
    add({[=] { return dnnl::batch_normalization_forward(describe()); },
         {{DNNL_ARG_DST, y}, {DNNL_ARG_SHIFT, array(c.arrays.bias)}}});
  }
  if (c.backward) {
    const memory dy = tensor(c.dy, c), dx = tensor(c.da, c);
    add({[=] {
           return dnnl::batch_normalization_backward(
               {cpu, prop_kind::backward, dx.get_desc(), dy.get_desc(), d, kEpsilon, flags, hint});
         },
         {{DNNL_ARG_DIFF_DST, dy},
          {DNNL_ARG_DIFF_SRC, dx},
          {DNNL_ARG_DIFF_SCALE, array(c.arrays.dscale)},
          {DNNL_ARG_DIFF_SHIFT, array(c.arrays.dbias)}}});
  }
  return in_sequence(passes);
}

// An unknown function throws, and so does a primitive that oneDNN lacks.
Job prepare(const Case& c) try {
  if (c.op == "identity") return c.forward ? job(reorder(c), c.call) : Job();
  if (c.a().quantized()) return {};
  switch (c.kind) {
    case Kind::kUnary: return job(unary(c), c.call);
    case Kind::kBinary: return c.forward ? job(binary({c}), c.call) : Job();
    case Kind::kBatchNorm: return batch_norm(c);
    default: return {};
  }
} catch (const std::exception&) {
  return {};
}

// A chain in as few binary primitives as post-ops allow.
Job fused_chain(const Case& c) try {
  std::vector<std::vector<Case>> groups;
  const void* dead_result = nullptr;  // the last step's, unless that updated an input
  for (const Case& step : separate_cases(c)) {
    if (step.a().data != dead_result) groups.emplace_back();
    groups.back().push_back(step);
    dead_result = std::ranges::count(c.inputs, step.y.data, &View::data) ? nullptr : step.y.data;
  }
  std::vector<Job> jobs;
  for (std::vector<Case>& group : groups) {
    if (group[0].op == "identity") {  // the binary primitive converts as it loads
      group[1].inputs[0] = group[0].a();
      group.erase(group.begin());
    } else if (group[0].kind == Kind::kUnary) {  // f(x) = f(max(x, x))
      group[0].kind = Kind::kBinary;
      group[0].activation = std::exchange(group[0].op, "max");
    }
    jobs.push_back(job(binary(group)));
  }
  return in_sequence(jobs);
} catch (const std::exception&) {
  return {};
}

}  // namespace

std::vector<Job> ways(const Case& c, int threads) {
  omp_set_num_threads(threads);
  std::vector<Job> jobs = fused_and_separate(c, prepare);
  if (c.kind == Kind::kChain && c.call == Call::kRun) jobs.push_back(fused_chain(c));
  return jobs;
}

}  // namespace bench
