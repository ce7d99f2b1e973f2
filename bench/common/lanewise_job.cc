#include "common/lanewise_job.h"

#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>

#include "common/steps.h"
#include "math/functions.h"

namespace bench {
namespace {

using Create = std::function<lw_status(lw_operator**)>;
using Setup = std::function<lw_status(lw_operator*)>;
using Operator = std::shared_ptr<lw_operator>;

struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void check(lw_status status) {
  if (status != LW_OK) throw Refusal(lw_last_error());
}

#define LW_MATCH(enumerator, function, ...) \
  if (name == #function) return enumerator;

lw_unary_op unary_op(const std::string& name) {
  if (name.empty()) return LW_NO_ACTIVATION;
  LW_UNARY_FUNCTIONS(LW_MATCH)
  throw std::invalid_argument("unknown unary function '" + name + "'");
}

lw_binary_op binary_op(const std::string& name) {
  LW_BINARY_FUNCTIONS(LW_MATCH)
  throw std::invalid_argument("unknown binary function '" + name + "'");
}

lw_activation activation(const std::string& name) {
  return {unary_op(name), parameters(name).alpha, parameters(name).beta};
}

// These point into the view, so a closure that keeps them keeps its case too.
lw_output out(const View& v) {
  return {v.data, v.shape.size(), v.shape.data(), v.strides.empty() ? nullptr : v.strides.data()};
}
lw_input in(const View& v) { return {v.data, v.shape.size(), v.shape.data(), out(v).strides}; }

lw_unary_config unary_config(const Case& c) {
  const lw_activation f = activation(c.op);
  return {f.op,    f.alpha, f.beta, c.a().dtype, c.y.dtype, c.a().quantization, c.y.quantization,
          c.device};
}

lw_binary_config binary_config(const Case& c) {
  return {
      binary_op(c.op),  c.y.dtype, activation(c.activation), c.a().quantization, c.b().quantization,
      c.y.quantization, c.device};
}

lw_batch_norm_config batch_norm_config(const Case& c) {
  lw_batch_norm_config config{};
  config.dtype = c.y.dtype;
  config.channels = c.channels();
  config.channel_axis = c.channels_last ? -1 : 1;
  config.epsilon = kEpsilon;
  config.training = c.training;
  config.device = c.device;
  config.activation = activation(c.activation);
  return config;
}

Create chain_creator(const Case& c) {
  std::map<std::string, lw_value> values;  // what each name holds so far
  std::vector<lw_chain_input> inputs;
  for (const View& view : c.inputs) {
    const auto index = static_cast<uint32_t>(inputs.size());
    values[{static_cast<char>('a' + index)}] = {LW_FROM_INPUT, index, 0};
    inputs.push_back({view.dtype, view.quantization});
  }
  const auto value = [&](const std::string& name) {
    return is_constant(name) ? lw_value{LW_FROM_CONSTANT, 0, std::stof(name)} : values.at(name);
  };
  std::vector<lw_chain_step> steps;
  const auto append = [&](const lw_chain_step& step) {
    steps.push_back(step);
    return lw_value{LW_FROM_STEP, static_cast<uint32_t>(steps.size() - 1), 0};
  };
  const auto apply = [&](const std::string& function, lw_value x) {
    if (function.empty() || function == "identity") return x;  // a chain converts as it loads
    const lw_activation f = activation(function);
    return append({f.op, {}, x, {}, f.alpha, f.beta});
  };
  for (const Step& step : chain(c.op).steps) {
    const lw_value a = value(step.operands[0]);
    const lw_value result =
        step.operands.size() == 1
            ? apply(step.op, a)
            : append({{}, binary_op(step.op), a, value(step.operands[1]), 0, 0});
    values[step.result] = apply(step.activation, result);
  }
  std::vector<lw_chain_output> outputs;
  for (const std::string& name : chain(c.op).outputs) {
    outputs.push_back({values.at(name).index, c.y.dtype, c.y.quantization});
  }
  return [=, device = c.device](lw_operator** op) {
    const lw_chain_config config = {inputs.size(),  inputs.data(),  steps.size(), steps.data(),
                                    outputs.size(), outputs.data(), device};
    return lw_create_chain(&config, op);
  };
}

Create creator(const Case& c) {
  switch (c.kind) {
    case Kind::kUnary:
      return [config = unary_config(c)](lw_operator** op) { return lw_create_unary(&config, op); };
    case Kind::kBinary:
      return
          [config = binary_config(c)](lw_operator** op) { return lw_create_binary(&config, op); };
    case Kind::kBatchNorm:
      return [config = batch_norm_config(c)](lw_operator** op) {
        return lw_create_batch_norm(&config, op);
      };
    default: return chain_creator(c);
  }
}

lw_batch_norm_args forward_args(const Case& c) {
  lw_batch_norm_args args{};
  args.x = in(c.a());
  args.y = out(c.y);
  args.scale = c.arrays.scale;
  args.bias = c.arrays.bias;
  args.running_mean = c.arrays.running_mean;
  args.running_var = c.arrays.running_var;
  if (c.residual) args.residual = in(c.b());
  if (c.training) {
    args.new_running_mean = c.arrays.running_mean;
    args.new_running_var = c.arrays.running_var;
    args.batch_weight = kBatchWeight;
    args.saved_mean = c.arrays.mean;
    args.saved_invstd = c.arrays.invstd;
  }
  return args;
}

lw_batch_norm_backward_args backward_args(const Case& c) {
  const ChannelArrays& p = c.arrays;
  return {in(c.a()),      in(c.dy),      out(c.da), p.dscale, p.dbias, p.scale, p.bias,
          p.running_mean, p.running_var, p.mean,    p.invstd, {},      {}};
}

// Holds the arguments of a setup call ready, so that the job makes that call and nothing else.
template <auto kSetup, typename... Args>
Setup setup_with(std::shared_ptr<const Case> owner, const Args&... args) {
  return [owner = std::move(owner), args...](lw_operator* op) { return kSetup(op, args...); };
}

template <auto kSetup, typename Args>
lw_status by_address(lw_operator* op, const Args& args) {
  return kSetup(op, &args);
}

lw_status setup_chain(lw_operator* op, const std::vector<lw_input>& inputs,
                      const std::vector<lw_output>& outputs) {
  return lw_setup_chain(op, inputs.data(), outputs.data());
}

Setup binder(const Case& original, bool forward) {
  const auto c = std::make_shared<const Case>(original);
  const lw_input a = in(c->a());
  const lw_input b = in(c->b());
  switch (c->kind) {
    case Kind::kUnary:
      if (forward) return setup_with<lw_setup_unary>(c, a, out(c->y));
      return setup_with<lw_setup_unary_backward>(c, a, in(c->y), in(c->dy), out(c->da));
    case Kind::kBinary:
      if (forward) return setup_with<lw_setup_binary>(c, a, b, out(c->y));
      return setup_with<lw_setup_binary_backward>(c, a, b, in(c->dy), out(c->da), out(c->db));
    case Kind::kBatchNorm:
      if (forward) {
        return setup_with<by_address<lw_setup_batch_norm, lw_batch_norm_args>>(c, forward_args(*c));
      }
      return setup_with<by_address<lw_setup_batch_norm_backward, lw_batch_norm_backward_args>>(
          c, backward_args(*c));
    default:
      std::vector<lw_input> inputs(c->inputs.size());
      std::ranges::transform(c->inputs, inputs.begin(), in);
      std::vector<lw_output> outputs;
      for (const auto& name : chain(c->op).outputs) outputs.push_back(out(named_view(*c, name)));
      return setup_with<setup_chain>(c, inputs, outputs);
  }
}

Job one_shot(const Case& original, const lw_context& context) {
  const auto c = std::make_shared<const Case>(original);
  const auto checked = [](auto call) -> Job {
    check(call());
    return call;
  };
  if (c->forward && c->kind == Kind::kUnary) {
    return checked([c, context, config = unary_config(*c), x = in(c->a()), y = out(c->y)] {
      return lw_unary(&config, x, y, &context);
    });
  }
  if (c->forward && c->kind == Kind::kBinary) {
    return checked([c, context, config = binary_config(*c), a = in(c->a()), b = in(c->b()),
                    y = out(c->y)] { return lw_binary(&config, a, b, y, &context); });
  }
  throw Refusal("only forward unary and binary operators have a one-shot call");
}

Job pass(const Case& c, bool forward, const lw_context& context) {
  const Create create = creator(c);
  lw_operator* created = nullptr;
  check(create(&created));
  const Operator op(created, lw_destroy);
  check(binder(c, forward)(op.get()));
  switch (c.call) {
    case Call::kRun:
      // A context that lanewise refuses would otherwise be timed as a very fast run.
      return [op, context] { check(lw_run(op.get(), &context)); };
    case Call::kCreate:
      return [create] {
        lw_operator* fresh = nullptr;
        create(&fresh);
        lw_destroy(fresh);
      };
    case Call::kOneShot: return one_shot(c, context);
    default:
      return alternating(c, [&](const Case& turn) {
        const Setup setup = binder(turn, forward);
        check(setup(op.get()));
        return [op, setup] { setup(op.get()); };
      });
  }
}

}  // namespace

Job lanewise_job(const Case& c, const lw_context& context) try {
  std::vector<Job> passes;
  if (c.forward) passes.push_back(pass(c, true, context));
  if (c.backward) passes.push_back(pass(c, false, context));
  return in_sequence(passes);
} catch (const Refusal& refusal) {
  std::cerr << "lanewise refuses " << c.op << ": " << refusal.what() << '\n';
  return {};
}

}  // namespace bench
