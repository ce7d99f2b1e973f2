#include "support/suite.h"

namespace lwtest {
namespace {

constexpr lw_activation kCopy = {LW_IDENTITY, 0, 0};

TEST(Conversion, EveryNarrowValueToEveryType) {
  Checker check;
  for (const Type& from : {kF16, kBf16, kQs8, kQu8}) {
    const Tensor x = EveryValue(from);
    for (const Type& to : kRealTypes) {
      if (to.dtype == from.dtype && !Offers(to.dtype)) continue;
      EXPECT_TRUE(Right(check.Unary(kCopy, x, Tensor(to, x.shape()))));
    }
  }
}

TEST(Conversion, RoundsToNearestEvenAtEveryTie) {
  Checker check;
  for (const Type& type : {kF16, kBf16}) {
    Values xs = SpecialValues();
    for (uint32_t bits = 0; std::isfinite(type.Decode(bits)); bits++) {
      if (!Sampled()) continue;
      const double last_tie = 1.5 * type.Decode(bits) - 0.5 * type.Decode(bits - 1);
      const double tie = (type.Decode(bits) + type.Decode(bits + 1)) / 2;
      const double x = (std::isfinite(tie) ? tie : last_tie) * (bits % 3 == 0 ? -1 : 1);
      xs.insert(xs.end(), {x - reference::Ulp(x), x, x + reference::Ulp(x)});
    }
    const Tensor x = Vector(WithoutFlushed(xs));
    EXPECT_TRUE(Right(check.Unary(kCopy, x, Tensor(type, x.shape()))));
  }
}

TEST(Conversion, EveryNanStaysANanOrBecomesTheZeroPoint) {
  const Tensor bits = Vector({0x7F800001, 0x7FFFFFFF, -1, -0x7FFFFF, 0x7FC00000}, kI32);
  for (const Type& type : {kF16, kBf16, kQs8, kQu8}) {
    EXPECT_TRUE(Holds(Convert(bits.As(kF32), type), Values(5, type.quantized() ? 0 : kNan)));
  }
}

TEST(Conversion, QuantizingSaturates) {
  const Tensor x = Vector({-kInfinity, -1e20, -3e9, -300, 300, 3e9, 1e20, kInfinity});
  EXPECT_TRUE(Holds(Convert(x, {LW_QS8, {1, 0}}), {-128, -128, -128, -128, 127, 127, 127, 127}));
  EXPECT_TRUE(Holds(Convert(x, {LW_QU8, {1, 5}}), {-5, -5, -5, -5, 250, 250, 250, 250}));
}

TEST(Conversion, SubnormalsRoundToBf16AmongOtherValues) {
  Values values(131, 1);
  Values rounded = values;
  for (size_t i = 0; i < values.size(); i += 19) {
    values[i] = 0x1.01p-130 * static_cast<double>(i % 2 + 1);
    rounded[i] = 0x1p-130 * static_cast<double>(i % 2 + 1);
  }
  if (WithoutFlushed(values) != values) GTEST_SKIP();
  EXPECT_TRUE(Holds(Convert(Vector(values), kBf16), rounded));
}

TEST(Conversion, RandomViews) { EXPECT_TRUE(RightInRandomScenes(300, ConversionCase)); }

TEST(HalfPrecision, RoundsOnceAfterTheActivation) {
  // The sum is above the largest f16.
  const Tensor x = Vector({-60000}, kF16);
  EXPECT_TRUE(Holds(Binary(LW_ADD, x, x, {LW_LEAKY_RELU, 0.25F, 0}), {-30000}));
}

class Quantized : public testing::Test {
 protected:
  void SetUp() override {
    if (!Offers(LW_QS8)) GTEST_SKIP();
  }
  Checker check;
};

TEST_F(Quantized, EveryPairOfValues) {
  for (const lw_dtype dtype : {LW_QS8, LW_QU8}) {
    const Tensor a = DenseCopy(EveryValue({dtype, {0.0371F, 3}}).View({256, 1}), {256, 256});
    const Tensor b = DenseCopy(EveryValue({dtype, {0.0113F, 127}}), {256, 256});
    const Tensor y({dtype, {0.0457F, 100}}, {256, 256});
    for (const auto& [name, op] : kBinaryFunctions) {
      if (!Sampled()) continue;
      EXPECT_TRUE(Right(check.Binary(op, a, b, y)));
    }
  }
}

TEST_F(Quantized, ScalesThatAreFarApart) {
  for (const float ratio : {0x1p-20F, 0x1p-9F, 0x1p9F, 0x1p20F}) {
    const Tensor a = EveryValue({LW_QS8, {ratio, 1}}).View({256, 1});
    const Tensor b = Vector({-2, -1, 0, 1, 100}, {LW_QS8, {1, -3}});
    for (const lw_binary_op op : {LW_ADD, LW_SUB, LW_MUL}) {
      EXPECT_TRUE(Right(check.Binary(op, a, b, Tensor({LW_QS8, {0.7F, 2}}, {256, 5}))));
    }
  }
}

TEST_F(Quantized, ActivationBoundsAreRealValues) {
  const Tensor x = Vector({-2, 1, 5}, {LW_QU8, {0.5F, 100}});
  EXPECT_TRUE(Holds(Binary(LW_ADD, x, x, {LW_CLAMP, 0, 6}), {0, 2, 6}));
}

class Integer : public testing::Test {
 protected:
  void SetUp() override {
    if (!Offers(LW_I32)) GTEST_SKIP();
  }
  static Tensor Of(const Values& values) { return Vector(values, kI32); }
};

TEST_F(Integer, DivisionTruncatesAndNeverTraps) {
  EXPECT_TRUE(Holds(Binary(LW_DIV, Of({INT32_MIN, 6}), Of({-1, -1})), {INT32_MIN, -6}));
  EXPECT_TRUE(Holds(Binary(LW_DIV, Of({7, -7, 7, 0}), Of({2, 2, 0, 0})), {3, -3, 0, 0}));
}

TEST_F(Integer, DivisionIsExactAtMultiplesAndBesideThem) {
  Checker check;
  for (const int64_t divisor : {3, 7, 49, -49, 107, 65537, -16777259, 715827882}) {
    Values values;
    for (int64_t quotient = INT32_MAX / std::abs(divisor) - 1; quotient > 0; quotient /= 3) {
      for (const int beside : {-1, 0, 1}) {
        values.insert(values.end(), {static_cast<double>(quotient * divisor + beside),
                                     static_cast<double>(-quotient * divisor + beside)});
      }
    }
    const Tensor a = Of(values);
    EXPECT_TRUE(Right(check.Binary(LW_DIV, a, Of({static_cast<double>(divisor)}), Like(a))));
  }
}

TEST_F(Integer, OverflowWraps) {
  EXPECT_TRUE(Holds(Binary(LW_ADD, Of({INT32_MAX}), Of({1})), {INT32_MIN}));
  EXPECT_TRUE(Holds(Unary(Function(LW_ABS), Of({INT32_MIN, -3})), {INT32_MIN, 3}));
  EXPECT_TRUE(Holds(Unary(Function(LW_NEG), Of({INT32_MIN, 3})), {INT32_MIN, -3}));
}

// Among them are the bits of signalling NaNs, which a float move must not change.
TEST_F(Integer, EveryPairOfExtremes) {
  const Tensor row = Of({INT32_MIN, INT32_MIN + 1, -0x7FFFFF, -65536, -3, -1, 0, 1, 2, 46341,
                         (1 << 24) + 1, 0x7F800001, INT32_MAX - 1, INT32_MAX});
  const Tensor column = row.View({14, 1});
  Checker check;
  for (const lw_binary_op op : {LW_ADD, LW_SUB, LW_MUL, LW_DIV, LW_MIN, LW_MAX}) {
    EXPECT_TRUE(Right(check.Binary(op, row, column, Tensor(kI32, {14, 14}))));
    EXPECT_TRUE(Right(check.Binary(op, column, row, Tensor(kI32, {14, 14}), Function(LW_RELU))));
  }
}

TEST_F(Integer, RandomViews) { EXPECT_TRUE(RightInRandomScenes(300, IntegerCase)); }

}  // namespace
}  // namespace lwtest
