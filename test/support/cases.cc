#include "support/cases.h"

namespace lwtest {
namespace {

lw_activation AnyUnary(Random& random) {
  lw_activation f = random.Pick(reference::kUnaryFunctions).f;
  if (f.alpha != 0 && random.OneIn(2)) f.alpha = random.Pick({-1.5F, -0.25F, 0.5F, 2.0F});
  return f;
}

lw_binary_op AnyBinary(Random& random) { return random.Pick(reference::kBinaryFunctions).op; }

// Mostly none or a cheap one, since those have loops of their own.
lw_activation AnyActivation(Random& random) {
  const lw_activation f = AnyUnary(random);
  const lw_activation any = LowestSmoothInput(f.op) < 0 ? f : lw_activation{};
  return random.Pick<lw_activation>({{}, {}, {LW_RELU, 0, 0}, {LW_CLAMP, -1, 2}, any, any});
}

// What both directions read.
BatchNorm AnyBatchNorm(Scene& scene, Type type, bool training) {
  Random& random = scene.choices();
  Shape shape = scene.NewShape(2);
  const int rank = static_cast<int>(shape.size());
  BatchNorm norm;
  norm.axis = random.Pick({1, -1, random.Between(-rank, rank - 1)});
  int64_t& channels = shape[(norm.axis + rank) % rank];
  channels = std::max<int64_t>(channels, 1);
  norm.training = training;
  norm.epsilon = random.Pick({1e-5F, 1e-3F, 0.5F});
  norm.activation = AnyActivation(random);
  const double center = random.Pick({0, 0, 3});
  norm.x = scene.Input(type, shape, center - 2, center + 2);
  if (random.OneIn(3)) norm.residual = scene.Input(scene.Requantized(type), shape);
  if (!random.OneIn(4)) norm.scale = scene.Array(channels, -2, 2);
  if (!random.OneIn(4)) norm.bias = scene.Array(channels, -1, 1);
  if (!training) {
    norm.running_mean = scene.Array(channels, center - 1, center + 1);
    norm.running_var = scene.Array(channels, 0.25, 4);
  }
  return norm;
}

lw_value AnyValue(Random& random, const Chain& chain) {
  const auto steps = static_cast<uint32_t>(chain.steps.size());
  const int kind = random.Below(8);
  if (kind == 0) return Constant(random.Pick({-2.5F, 0.0F, 0.1F, 0.5F, 1.0F, 2.0F}));
  if (kind < 4 || steps == 0) {
    return {LW_FROM_INPUT, static_cast<uint32_t>(random.Below(chain.inputs.size())), 0};
  }
  return {LW_FROM_STEP, kind < 6 ? steps - 1 : random.Below(steps), 0};
}

void AddAnyStep(Random& random, Chain& chain) {
  const lw_value a = AnyValue(random, chain);
  const lw_value b = AnyValue(random, chain);
  const lw_binary_op op = random.Pick({LW_ADD, LW_SUB, LW_MUL, AnyBinary(random)});
  // A step's NaN has no particular sign to copy.
  if (random.OneIn(3) || (op == LW_COPYSIGN && b.source == LW_FROM_STEP)) {
    chain.Step(AnyUnary(random), a);
  } else {
    chain.Step(op, a, b);
  }
}

// Weighted sums, gates and activations of what came last: the steps that invite merging.
void AddTypicalStep(Random& random, Chain& chain) {
  const auto term = [&](lw_value value) {
    const lw_value weight = Constant(random.Pick({-1.0F, 1.0F, 0.0F, 0.1F, -2.5F}));
    switch (random.Below(5)) {
      case 0: return chain.Step(LW_MUL, weight, value);
      case 1: return chain.Step(LW_MUL, value, weight);
      case 2: return chain.Step(AnyUnary(random), value);
      default: return value;
    }
  };
  const lw_value a = term(AnyValue(random, chain));
  const lw_value b = term(AnyValue(random, chain));
  const lw_value result = chain.Step(random.Pick({LW_ADD, LW_SUB, LW_MUL}), a, b);
  const lw_activation f = AnyActivation(random);
  if (f.op != LW_NO_ACTIVATION) chain.Step(f, result);
}

}  // namespace

double LowestSmoothInput(lw_unary_op op) {
  return op == LW_SQRT || op == LW_RSQRT || op == LW_RECIPROCAL || op == LW_LOG ? 0.25 : -4;
}

double LowestSmoothInput(lw_binary_op op) { return op == LW_DIV || op == LW_POW ? 0.25 : -4; }

Fault UnaryCase(Checker& check, Scene& scene, lw_activation f) {
  const Shape shape = scene.NewShape();
  const Tensor x = scene.Input(scene.RealType(), shape);
  const Type y = scene.choices().OneIn(5) ? scene.RealType() : scene.Requantized(x.type());
  return check.Unary(f, x, scene.Output(y, shape));
}

Fault UnaryBackwardCase(Checker& check, Scene& scene, lw_activation f) {
  const Shape shape = scene.NewShape();
  const Type type = scene.FloatType();
  Tensor x = scene.Input(type, shape, LowestSmoothInput(f.op));
  Tensor y;
  if (scene.choices().OneIn(2)) {
    Values values = x.Read();
    for (double& value : values) value = reference::Value(f, value);
    y = scene.Input(type, shape).Write(values);
    if (HasDerivativeFromY(f.op) && scene.choices().OneIn(2)) x = {};
  }
  const Tensor dy = scene.Input(type, shape);
  return check.UnaryBackward(f, x, y, dy, scene.Output(type, shape));
}

Fault BinaryCase(Checker& check, Scene& scene, lw_binary_op op) {
  const Shape full = scene.NewShape();
  const Type type = scene.RealType();
  const lw_activation f = AnyActivation(scene.choices());
  const Tensor a = scene.Input(type, scene.BroadcastFrom(full), op == LW_POW ? -1 : -4);
  const Shape b_shape = scene.BroadcastFrom(full);
  const Tensor b = scene.choices().OneIn(20) ? a : scene.Input(scene.Requantized(type), b_shape);
  const Tensor y = scene.Output(scene.Requantized(type), Broadcast(a.shape(), b.shape()));
  return check.Binary(op, a, b, y, f);
}

Fault BinaryBackwardCase(Checker& check, Scene& scene, lw_binary_op op) {
  const Shape full = scene.NewShape();
  const Type type = scene.FloatType();
  const lw_activation f = AnyActivation(scene.choices());
  const Tensor a = scene.Input(type, scene.BroadcastFrom(full), LowestSmoothInput(op), 3);
  const Tensor b = scene.Input(type, scene.BroadcastFrom(full), LowestSmoothInput(op), 3);
  const Tensor dy = scene.Input(type, Broadcast(a.shape(), b.shape()));
  const int skipped = scene.choices().Below(5);
  const Tensor da = skipped == 0 ? Tensor() : scene.Output(type, a.shape());
  const Tensor db = skipped == 1 ? Tensor() : scene.Output(type, b.shape());
  return check.BinaryBackward(op, a, b, dy, da, db, f);
}

Fault BatchNormCase(Checker& check, Scene& scene, bool training) {
  Random& random = scene.choices();
  BatchNorm norm = AnyBatchNorm(scene, training ? scene.FloatType() : scene.RealType(), training);
  const int64_t channels = norm.channels();
  norm.y = scene.Output(scene.Requantized(norm.x.type()), norm.x.shape());
  if (training && !random.OneIn(4)) {
    norm.biased_running_variance = random.OneIn(2) || norm.x.count() == Count({channels});
    norm.batch_weight = random.Pick({0.1F, 0.9F, 1.0F});
    norm.running_mean = scene.Array(channels, -1, 1);
    norm.running_var = scene.Array(channels, 0, 4);
    const bool in_place = random.OneIn(2);
    norm.new_running_mean = in_place ? norm.running_mean : Like(norm.running_mean);
    norm.new_running_var = in_place ? norm.running_var : Like(norm.running_var);
  }
  if (training && !random.OneIn(4)) {
    norm.saved_mean = Tensor(kF32, {channels});
    norm.saved_invstd = Tensor(kF32, {channels});
  }
  return check.Forward(norm);
}

Fault BatchNormBackwardCase(Checker& check, Scene& scene, bool training) {
  Random& random = scene.choices();
  const Type type = scene.FloatType();
  BatchNorm norm = AnyBatchNorm(scene, type, training);
  const Shape& shape = norm.x.shape();
  norm.dy = scene.Input(type, shape);
  if (training) {
    norm.saved_mean = scene.Array(norm.channels(), 0, 0);
    norm.saved_invstd = scene.Array(norm.channels(), 1, 1);
    BatchNorm forward = norm;
    forward.y = Like(norm.x);
    Forward(forward);
  }
  if (!random.OneIn(5)) norm.dscale = Tensor(kF32, {norm.channels()});
  if (!random.OneIn(5)) norm.dbias = Tensor(kF32, {norm.channels()});
  if (!random.OneIn(5)) norm.dx = scene.Output(type, shape);
  if (!random.OneIn(3) && (norm.residual || norm.activation.op == LW_NO_ACTIVATION)) {
    norm.dresidual = scene.Output(type, shape);
  }
  return check.Backward(norm);
}

Fault ConversionCase(Checker& check, Scene& scene) {
  const Shape shape = scene.NewShape();
  const Tensor x = scene.Input(scene.Requantized(scene.choices().Pick(kRealTypes)), shape);
  const Tensor y = scene.Output(scene.Requantized(scene.choices().Pick(kRealTypes)), shape);
  return check.Unary({LW_IDENTITY, 0, 0}, x, y);
}

Fault IntegerCase(Checker& check, Scene& scene) {
  Random& random = scene.choices();
  const Shape full = scene.NewShape();
  const Tensor a = scene.Input(kI32, scene.BroadcastFrom(full));
  if (random.OneIn(4)) {
    const lw_unary_op op = random.Pick({LW_IDENTITY, LW_RELU, LW_ABS, LW_NEG});
    return check.Unary({op, 0, 0}, a, scene.Output(kI32, a.shape()));
  }
  const Tensor b = scene.Input(kI32, scene.BroadcastFrom(full));
  const Tensor y = scene.Output(kI32, Broadcast(a.shape(), b.shape()));
  const lw_binary_op op = random.Pick({LW_ADD, LW_SUB, LW_MUL, LW_DIV, LW_MIN, LW_MAX});
  return check.Binary(op, a, b, y, {random.Pick({LW_NO_ACTIVATION, LW_RELU}), 0, 0});
}

Fault ChainCase(Checker& check, Scene& scene) {
  Random& random = scene.choices();
  const bool long_one = random.OneIn(6);
  const Shape full = scene.NewShape();
  Chain chain;
  Shape shape;
  for (int i = random.Between(1, long_one ? LW_CHAIN_MAX_INPUTS : 3); i > 0; i--) {
    const Type type = scene.RealType();
    chain.Input(scene.Input(type, scene.BroadcastFrom(full)));
    shape = Broadcast(shape, chain.inputs.back().shape());
  }
  const auto add_step = !long_one && random.OneIn(2) ? AddTypicalStep : AddAnyStep;
  for (int i = random.Between(1, long_one ? LW_CHAIN_MAX_STEPS : 5); i > 0; i--) {
    add_step(random, chain);
  }
  const int steps = static_cast<int>(chain.steps.size());
  for (int i = random.OneIn(2) ? 1 : random.Between(1, LW_CHAIN_MAX_OUTPUTS); i > 0; i--) {
    const uint32_t step = i == 1 ? steps - 1 : random.Below(steps);
    chain.Output({LW_FROM_STEP, step, 0}, scene.Output(scene.RealType(), shape));
  }
  return check.Fused(chain);
}

Chain LargestChain(const Tensor& like) {
  Chain chain;
  std::vector<lw_value> values;
  values.reserve(LW_CHAIN_MAX_INPUTS + LW_CHAIN_MAX_STEPS);
  for (int i = 0; i < LW_CHAIN_MAX_INPUTS; i++) {
    values.push_back(chain.Input(Tensor(kRealTypes[i % 5], like.shape(), like.strides()).Fill(i)));
  }
  for (int i = 0; i < LW_CHAIN_MAX_STEPS / 2; i++) {
    values.push_back(chain.Step(LW_MUL, values[i], Constant(1 + static_cast<float>(i) / 64)));
  }
  lw_value total = values[0];
  for (int left = LW_CHAIN_MAX_STEPS / 2; left > 0; left--) {
    total = chain.Step(LW_SUB, values[LW_CHAIN_MAX_INPUTS + left - 1], total);
    if (left <= LW_CHAIN_MAX_OUTPUTS)
      chain.Output(total, Tensor(kRealTypes[left - 1], like.shape()));
  }
  return chain;
}

Fault AnyCase(Checker& check, Scene& scene) {
  Random& random = scene.choices();
  switch (random.Below(12)) {
    case 0: return UnaryCase(check, scene, AnyUnary(random));
    case 1: return UnaryBackwardCase(check, scene, AnyUnary(random));
    case 2:
    case 3: return BinaryCase(check, scene, AnyBinary(random));
    case 4:
    case 5: return BinaryBackwardCase(check, scene, AnyBinary(random));
    case 6:
    case 7: return BatchNormCase(check, scene, random.OneIn(2));
    case 8:
    case 9: return BatchNormBackwardCase(check, scene, random.OneIn(2));
    case 10: return ChainCase(check, scene);
    default:
      return random.OneIn(2) && Offers(LW_I32) ? IntegerCase(check, scene)
                                               : ConversionCase(check, scene);
  }
}

}  // namespace lwtest
