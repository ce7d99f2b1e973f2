// libFuzzer's input steers the choices of the property tests: configs, shapes, strides and
// aliasing. It also picks an order of calls, valid or not, on operators that are bound and bound
// again.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>

#include "support/cases.h"
#include "support/workloads.h"

namespace lwtest {
namespace {

void Expect(bool condition, const Fault& otherwise) {
  if (condition) return;
  std::fprintf(stderr, "%s\n", otherwise.c_str());
  std::abort();
}

void CheckScenes(FuzzedDataProvider& input, Spacing spacing) {
  Checker check(SplitContext(input.ConsumeIntegralInRange(1, 20)));
  const auto seed = input.ConsumeIntegral<uint16_t>();
  const std::string script = input.ConsumeRemainingBytesAsString();
  for (uint32_t placement = 0; placement < 2; placement++) {
    Scene scene(Random(seed, script), ~seed - placement, spacing, 5000);
    const Fault fault = AnyCase(check, scene);
    Expect(fault.empty() || (spacing == Spacing::kCrowded && check.status() == LW_ERROR_OVERLAP),
           fault);
  }
}

// An operator runs exactly when its last setup succeeded, and then gives that setup's result.
void CheckCallOrder(FuzzedDataProvider& input) {
  static const std::vector<Workload> workloads[] = {Workloads(Tensor(kF32, {2, 3}).Fill(1)),
                                                    Workloads(Tensor(kF32, {20, 3, 9}).Fill(2))};
  const auto pick = [&]() -> const Workload& {
    const std::vector<Workload>& list = workloads[input.ConsumeBool() ? 1 : 0];
    return list[input.ConsumeIntegralInRange<size_t>(0, list.size() - 1)];
  };
  const Workload& own = pick();
  Operator op;
  Require(own.create(op));
  const Workload* bound = nullptr;
  for (int call = 0; call < 8 && input.remaining_bytes() > 0; call++) {
    const Workload& next = pick();
    // Tensors of another element type are an error that no library can detect.
    if (input.ConsumeBool() && next.result.type().size() == own.result.type().size()) {
      bound = next.setup(op.get()) == LW_OK ? &next : nullptr;
    }
    Expect(lw_run(op.get(), nullptr) == (bound != nullptr ? LW_OK : LW_ERROR_STATE), "wrong state");
    if (bound == nullptr || bound->name != own.name) continue;
    const Bits reused = bound->result.ReadBits();
    Require(lw_run(bound->Bind().get(), nullptr));
    Expect(bound->result.ReadBits() == reused, "a used operator differs in " + own.name);
  }
}

// Mostly small, since that is where the valid values are.
int64_t AnyInteger(FuzzedDataProvider& input) {
  const int64_t small = input.ConsumeIntegralInRange(-1, 6);
  if (small < 6) return small;
  return input.ConsumeIntegral<int64_t>() >> input.ConsumeIntegralInRange(0, 63);
}

template <class Config>
Operator CreateFromBytes(FuzzedDataProvider& input, Config config) {
  for (int changes = input.ConsumeIntegralInRange(0, 3); changes > 0; changes--) {
    const size_t at = input.ConsumeIntegralInRange<size_t>(0, sizeof config - 1);
    reinterpret_cast<uint8_t*>(&config)[at] = input.ConsumeIntegral<uint8_t>();
  }
  Operator op;
  Create(config, op);
  return op;
}

// Any config, sizes and strides must get an answer. Nothing is run, so no memory is behind them.
void ValidateAnything(FuzzedDataProvider& input) {
  static float memory[64];
  Shape shapes[3];
  Shape strides[3];
  lw_output out[3];
  lw_input in[3];
  for (int i = 0; i < 3; i++) {
    shapes[i].resize(input.ConsumeIntegralInRange(0, LW_MAX_RANK + 1));
    for (int64_t& size : shapes[i]) size = AnyInteger(input);
    if (i > 0 && input.ConsumeBool()) shapes[i] = shapes[0];
    strides[i].resize(input.ConsumeBool() ? shapes[i].size() : 0);
    for (int64_t& stride : strides[i]) stride = AnyInteger(input);
    out[i] = {memory + input.ConsumeIntegralInRange(0, 63), shapes[i].size(), shapes[i].data(),
              strides[i].data()};
    in[i] = {out[i].data, out[i].rank, out[i].shape, out[i].strides};
  }
  const Operator unary = CreateFromBytes(input, UnaryConfig({LW_RELU, 0, 0}));
  lw_setup_unary(unary.get(), in[0], out[1]);
  lw_setup_unary_backward(unary.get(), in[0], {}, in[1], out[2]);
  const Operator binary = CreateFromBytes(input, BinaryConfig(LW_MUL));
  lw_setup_binary(binary.get(), in[0], in[1], out[2]);
  lw_setup_binary_backward(binary.get(), in[0], in[1], in[2], out[0], {});

  static const BatchNorm norm = FullBatchNorm(Tensor(kF32, {2, 3}), 1, true);
  lw_batch_norm_args args = norm.args();
  args.x = in[0];
  args.y = out[1];
  lw_setup_batch_norm(Create(norm.config()).get(), &args);
}

}  // namespace
}  // namespace lwtest

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lwtest;
  FuzzedDataProvider input(data, size);
  switch (input.ConsumeIntegralInRange(0, 4)) {
    case 0: CheckCallOrder(input); break;
    case 1: ValidateAnything(input); break;
    case 2: CheckScenes(input, Spacing::kCrowded); break;
    default: CheckScenes(input, Spacing::kApart);
  }
  return 0;
}

// A request for absurd scratch is an LW_ERROR_MEMORY, not a finding.
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }
