#include <cstring>
#include <set>

#include "support/suite.h"

namespace lwtest {
namespace {

template <class Config>
AssertionResult NotCreated(const Config& config, lw_status expected, Words words = {}) {
  Operator op;
  const lw_status status = Create(config, op);
  return op ? Right("an operator was created") : Refused(status, expected, words);
}

// As a C caller can pass.
template <class Enum>
void SetOutOfRange(Enum& field, int value) {
  static_assert(sizeof field == sizeof value);
  std::memcpy(&field, &value, sizeof value);
}

TEST(Status, EachHasItsOwnName) {
  std::set<std::string> names;
  for (int status = LW_OK; status <= LW_ERROR_DEVICE; status++) {
    EXPECT_TRUE(names.insert(lw_status_name(static_cast<lw_status>(status))).second);
  }
}

TEST(BadConfig, NullPointers) {
  lw_operator* op = nullptr;
  const lw_unary_config config = UnaryConfig(Function(LW_RELU));
  for (const lw_status status :
       {lw_create_unary(nullptr, &op), lw_create_binary(nullptr, &op),
        lw_create_batch_norm(nullptr, &op), lw_create_chain(nullptr, &op),
        lw_create_unary(&config, nullptr), lw_unary(nullptr, {}, {}, nullptr),
        lw_binary(nullptr, {}, {}, {}, nullptr), lw_setup_unary(nullptr, {}, {}),
        lw_setup_binary(nullptr, {}, {}, {}), lw_setup_unary_backward(nullptr, {}, {}, {}, {}),
        lw_setup_binary_backward(nullptr, {}, {}, {}, {}, {}),
        lw_setup_batch_norm(nullptr, nullptr), lw_setup_batch_norm_backward(nullptr, nullptr),
        lw_setup_chain(nullptr, nullptr, nullptr), lw_run(nullptr, nullptr)}) {
    EXPECT_EQ(status, LW_ERROR_ARGUMENT);
  }
  lw_destroy(nullptr);
}

TEST(BadConfig, UnsetFields) {
  EXPECT_TRUE(NotCreated(UnaryConfig({}), LW_ERROR_ARGUMENT));
  EXPECT_TRUE(NotCreated(BinaryConfig({}), LW_ERROR_ARGUMENT));
  const Type unset = {lw_dtype{}};
  EXPECT_TRUE(NotCreated(UnaryConfig(Function(LW_RELU), unset), LW_ERROR_ARGUMENT, {"dtype"}));
  EXPECT_TRUE(NotCreated(BinaryConfig(LW_ADD, {}, unset), LW_ERROR_ARGUMENT, {"dtype"}));
  EXPECT_TRUE(NotCreated(lw_batch_norm_config{}, LW_ERROR_ARGUMENT));
  EXPECT_TRUE(NotCreated(lw_chain_config{}, LW_ERROR_ARGUMENT));
}

TEST(BadConfig, EnumeratorsOutOfRange) {
  for (const int value : {99, -7}) {
    lw_unary_config unary[4];
    lw_binary_config binary[3];
    for (lw_unary_config& config : unary) config = UnaryConfig(Function(LW_RELU));
    for (lw_binary_config& config : binary) config = BinaryConfig(LW_ADD);
    SetOutOfRange(unary[0].op, value);
    SetOutOfRange(unary[1].dtype, value);
    SetOutOfRange(unary[2].y_dtype, value);
    SetOutOfRange(unary[3].device, value);
    SetOutOfRange(binary[0].op, value);
    SetOutOfRange(binary[1].dtype, value);
    SetOutOfRange(binary[2].activation.op, value);
    const std::string text = Text(value);
    for (const auto& config : unary)
      EXPECT_TRUE(NotCreated(config, LW_ERROR_ARGUMENT, {text.c_str()}));
    for (const auto& config : binary)
      EXPECT_TRUE(NotCreated(config, LW_ERROR_ARGUMENT, {text.c_str()}));
  }
}

TEST(BadConfig, ParametersWhereverAFunctionIsGiven) {
  const std::pair<lw_activation, const char*> cases[] = {{{LW_CLAMP, 6.5F, 1}, "6.5"},
                                                         {{LW_CLAMP, 0, 0}, "0"},
                                                         {{LW_CLAMP, NAN, 1}, "nan"},
                                                         {{LW_CLAMP, 0, NAN}, "nan"},
                                                         {{LW_LEAKY_RELU, 0, 0}, "alpha"},
                                                         {{LW_LEAKY_RELU, NAN, 0}, "nan"},
                                                         {{LW_ELU, 0, 0}, "alpha"},
                                                         {{LW_ELU, 1, 2.5F}, "2.5"},
                                                         {{LW_HARDSIGMOID, 0, 0.5F}, "alpha"},
                                                         {{LW_HARDSIGMOID, 1, NAN}, "nan"},
                                                         {{LW_RELU, 6.5F, 0}, "6.5"},
                                                         {{LW_NO_ACTIVATION, 0, 6.5F}, ""}};
  for (const auto& [f, word] : cases) {
    BatchNorm norm = FullBatchNorm(Tensor(kF32, {2, 2}), 1, false);
    norm.activation = f;
    Chain chain;
    chain.Output(chain.Step(f, chain.Input(norm.x)), norm.y);
    EXPECT_TRUE(NotCreated(UnaryConfig(f), LW_ERROR_ARGUMENT, {word}));
    EXPECT_TRUE(NotCreated(BinaryConfig(LW_ADD, f), LW_ERROR_ARGUMENT, {word}));
    EXPECT_TRUE(NotCreated(norm.config(), LW_ERROR_ARGUMENT, {word}));
    EXPECT_TRUE(NotCreated(chain.config(), LW_ERROR_ARGUMENT, {word, "step 0"}));
  }
}

TEST(BadConfig, Quantization) {
  const std::pair<Type, const char*> cases[] = {
      {{LW_QS8, {0, 0}}, "scale"}, {{LW_QS8, {-0.5F, 0}}, "-0.5"},
      {{LW_QU8, {NAN, 0}}, "nan"}, {{LW_QU8, {INFINITY, 0}}, "inf"},
      {{LW_QS8, {1, 128}}, "128"}, {{LW_QS8, {1, -129}}, "-129"},
      {{LW_QU8, {1, -1}}, "-1"},   {{LW_QU8, {1, 256}}, "256"}};
  for (const auto& [bad, word] : cases) {
    const Type good = {bad.dtype, {1, 0}};
    const lw_activation copy = Function(LW_IDENTITY);
    Chain chain;
    chain.Output(chain.Step(copy, chain.Input(Tensor(good, {1}))), Tensor(bad, {1}));
    EXPECT_TRUE(NotCreated(chain.config(), LW_ERROR_ARGUMENT, {word}));
    EXPECT_TRUE(NotCreated(UnaryConfig(copy, bad, kF32), LW_ERROR_ARGUMENT, {word}));
    EXPECT_TRUE(NotCreated(UnaryConfig(copy, kF32, bad), LW_ERROR_ARGUMENT, {word}));
    if (!Offers(bad.dtype)) continue;
    for (const lw_binary_config& config :
         {BinaryConfig(LW_ADD, {}, bad, good, good), BinaryConfig(LW_ADD, {}, good, bad, good),
          BinaryConfig(LW_ADD, {}, good, good, bad)}) {
      EXPECT_TRUE(NotCreated(config, LW_ERROR_ARGUMENT, {word}));
    }
    const BatchNorm norm = FullBatchNorm(Tensor(good, {2, 2}), 1, false);
    lw_batch_norm_config config = norm.config();
    config.y_quantization = bad.quantization;
    EXPECT_TRUE(NotCreated(config, LW_ERROR_ARGUMENT, {word}));
  }
}

TEST(BadConfig, CombinationsThatAreNotOffered) {
  const lw_activation copy = Function(LW_IDENTITY);
  for (const lw_unary_config& config :
       {UnaryConfig(Function(LW_EXP), kI32, kI32), UnaryConfig(copy, kI32, kF32),
        UnaryConfig(copy, kF32, kI32)}) {
    EXPECT_TRUE(NotCreated(config, LW_ERROR_UNSUPPORTED));
  }
  EXPECT_TRUE(NotCreated(BinaryConfig(LW_POW, {}, kI32), LW_ERROR_UNSUPPORTED));
  EXPECT_TRUE(NotCreated(BinaryConfig(LW_ADD, Function(LW_CLAMP), kI32), LW_ERROR_UNSUPPORTED));
  EXPECT_TRUE(
      NotCreated(FullBatchNorm(Tensor(kI32, {2, 2}), 1, false).config(), LW_ERROR_UNSUPPORTED));
  EXPECT_TRUE(
      NotCreated(FullBatchNorm(Tensor(kQs8, {2, 2}), 1, true).config(), LW_ERROR_UNSUPPORTED));
}

TEST(BadConfig, GradientsOfIntegersAndConversions) {
  Checker check;
  const Tensor half = Vector({1}, kF16);
  check.UnaryBackward(Function(LW_RELU), Vector({1}), {}, half, Vector({1}));
  EXPECT_TRUE(Refused(check.status(), LW_ERROR_UNSUPPORTED));
  for (const Type& type : {kI32, kQs8, kQu8}) {
    const Tensor x = Tensor(type, {2, 2}).Fill(1);
    check.UnaryBackward(Function(LW_RELU), x, {}, x, Like(x));
    EXPECT_TRUE(Refused(check.status(), LW_ERROR_UNSUPPORTED));
    check.BinaryBackward(LW_ADD, x, x, x, Like(x), Like(x));
    EXPECT_TRUE(Refused(check.status(), LW_ERROR_UNSUPPORTED));
    check.Backward(FullBatchNorm(x, 1, false));
    EXPECT_TRUE(Refused(check.status(), LW_ERROR_UNSUPPORTED));
  }
}

TEST(BadConfig, MalformedChainsNameTheStep) {
  Chain good;
  const lw_value x = good.Input(Vector({1}));
  const lw_value first = good.Step(Function(LW_RELU), x);
  good.Output(good.Step(LW_ADD, first, x), Vector({1}));
  for (const lw_chain_step& step : std::initializer_list<lw_chain_step>{
           {{}, {}, x, x, 0, 0},                             // no function
           {LW_RELU, LW_ADD, x, x, 0, 0},                    // two
           {{}, LW_ADD, x, {}, 0, 0},                        // no second operand
           {LW_RELU, {}, {}, {}, 0, 0},                      // no first
           {{}, LW_ADD, x, x, 0.5F, 0},                      // a parameter without a use
           {{}, LW_ADD, x, {LW_FROM_STEP, 1, 0}, 0, 0},      // its own result
           {{}, LW_ADD, {LW_FROM_STEP, ~0U, 0}, x, 0, 0},    // a later one
           {{}, LW_ADD, x, {LW_FROM_INPUT, 1, 0}, 0, 0}}) {  // an input too many
    Chain chain = good;
    chain.steps[1] = step;
    EXPECT_TRUE(NotCreated(chain.config(), LW_ERROR_ARGUMENT, {"step 1"}));
  }
  Chain chain = good;
  chain.output_types[0].step = 23;
  EXPECT_TRUE(NotCreated(chain.config(), LW_ERROR_ARGUMENT, {"23"}));
  chain = good;
  chain.input_types[0].dtype = LW_I32;
  EXPECT_TRUE(NotCreated(chain.config(), LW_ERROR_UNSUPPORTED));
  lw_chain_config config = good.config();
  config.steps = nullptr;
  EXPECT_TRUE(NotCreated(config, LW_ERROR_ARGUMENT));
}

TEST(BadConfig, OversizedChains) {
  const Tensor x = Vector({1});
  Chain chains[] = {LargestChain(x), LargestChain(x), LargestChain(x)};
  chains[0].Input(x);
  chains[1].Step(Function(LW_RELU), Constant(1));
  chains[2].Output({LW_FROM_STEP, 0, 0}, x);
  EXPECT_TRUE(NotCreated(chains[0].config(), LW_ERROR_ARGUMENT, {"9"}));
  EXPECT_TRUE(NotCreated(chains[1].config(), LW_ERROR_ARGUMENT, {"65"}));
  EXPECT_TRUE(NotCreated(chains[2].config(), LW_ERROR_ARGUMENT, {"5"}));
}

}  // namespace
}  // namespace lwtest
