#include "support/allocator.h"
#include "support/suite.h"
#include "support/workloads.h"

namespace lwtest {
namespace {

class Allocation : public testing::Test {
 protected:
  void TearDown() override {
    allocator.Refuse(0);
    EXPECT_EQ(allocator.live_blocks(), 0U);
  }

  Allocator& allocator = Allocator::Get();
  const Tensor x = Tensor(kF32, {40, 7, 60}).Fill(1);
  const lw_context split = SplitContext(7);
};

TEST_F(Allocation, RunsAndRepeatedSetupsAllocateNothing) {
  for (const Workload& workload : Workloads(x)) {
    const Operator op = workload.Bind();
    EXPECT_GT(allocator.live_blocks(), 0U);
    const size_t calls = allocator.calls();
    Require(workload.setup(op.get()));
    Require(lw_run(op.get(), nullptr));
    Require(lw_run(op.get(), &split));
    EXPECT_EQ(allocator.calls(), calls) << workload.name;
  }
}

TEST_F(Allocation, OneShotsAllocateNothingAndGiveTheOperatorsBits) {
  EXPECT_TRUE(RightInRandomScenes(100, [&](Checker&, Scene& scene) -> Fault {
    const Type type = scene.RealType();
    const lw_activation f = scene.choices().Pick(kUnaryFunctions).f;
    const lw_binary_op op = scene.choices().Pick(kBinaryFunctions).op;
    const Tensor a = scene.Input(type, scene.NewShape());
    const Tensor b = scene.Input(type, scene.BroadcastFrom(a.shape()));
    const Tensor unary_y = Like(a);
    const Tensor binary_y = Like(a);
    const lw_unary_config unary = UnaryConfig(f, type, type);
    const lw_binary_config binary = BinaryConfig(op, f, type, type, type);
    const lw_context* context = scene.choices().OneIn(2) ? &split : nullptr;
    const size_t calls = allocator.calls();
    Require(lw_unary(&unary, a.in(), unary_y.out(), context));
    Require(lw_binary(&binary, a.in(), b.in(), binary_y.out(), context));
    if (allocator.calls() != calls) return "allocated";
    if (unary_y.ReadBits() != Unary(f, a).ReadBits()) return Name(f) + " differs";
    return binary_y.ReadBits() == Binary(op, a, b, f).ReadBits() ? kRight : Name(op) + " differs";
  }));
}

TEST_F(Allocation, EachCanFailAndLeavesTheOperatorUsable) {
  for (const Workload& workload : Workloads(x)) {
    SCOPED_TRACE(workload.name);
    const size_t before = allocator.calls();
    Require(lw_run(workload.Bind().get(), nullptr));
    const size_t allocations = allocator.calls() - before;
    const Values expected = workload.result.Read();
    for (size_t n = 1; n <= allocations; n++) {
      allocator.Refuse(n);
      Operator op;
      const lw_status created = workload.create(op);
      EXPECT_TRUE(Refused(op ? workload.setup(op.get()) : created, LW_ERROR_MEMORY));
      if (!op) continue;
      EXPECT_TRUE(Refused(lw_run(op.get(), nullptr), LW_ERROR_STATE));
      workload.result.Fill(0);
      Require(workload.setup(op.get()));
      Require(lw_run(op.get(), nullptr));
      EXPECT_TRUE(Holds(workload.result, expected));
    }
  }
}

TEST_F(Allocation, FailingToGrowKeepsTheOperatorUsable) {
  const BatchNorm small = FullBatchNorm(x.View({2, 7, 2}), 1, true);
  const BatchNorm large = FullBatchNorm(Tensor(kF32, {20000, 7, 1}).Fill(1), 1, true);
  Checker check;
  ASSERT_TRUE(Right(check.Forward(small)));
  allocator.Refuse(1);
  const Fault fault = check.Forward(large);
  EXPECT_TRUE(fault.empty() || Refused(check.status(), LW_ERROR_MEMORY)) << fault;
  allocator.Refuse(0);
  EXPECT_TRUE(Right(check.Forward(small)));
  EXPECT_TRUE(Right(check.Forward(large)));
}

// Nothing is run, so the tensors' pages are never touched.
TEST_F(Allocation, ScratchIsUnderOnePercentOfALargeTensor) {
  constexpr size_t kBytes = size_t{1} << 27;
  const Memory memory = Allocate(kBytes, Edge::kStart);
  for (const Shape& shape : {Shape{1 << 24, 2, 1}, {1 << 15, 1024, 1}, {8, 64, 1 << 16}}) {
    const lw_input in = {memory.get(), 3, shape.data(), nullptr};
    const lw_output out = {memory.get(), 3, shape.data(), nullptr};
    const BatchNorm norm = FullBatchNorm(Tensor(kF32, {2, shape[1], 1}), 1, true);
    const Tensor b = norm.scale.View({shape[1], 1});
    const Tensor db = Like(b);
    lw_batch_norm_args args = norm.args();
    args.x = in;
    args.y = out;
    const size_t before = allocator.bytes_requested();
    Require(lw_setup_batch_norm(Create(norm.config()).get(), &args));
    const size_t between = allocator.bytes_requested();
    Require(lw_setup_binary_backward(Create(BinaryConfig(LW_MUL)).get(), in, b.in(), in, out,
                                     db.out()));
    EXPECT_LT(between - before, kBytes / 100) << Text(shape);
    EXPECT_LT(allocator.bytes_requested() - between, kBytes / 100) << Text(shape);
  }
}

TEST(Binding, CallsCopyTheirStructs) {
  const Tensor x = Vector({1, -2, 3, -4});
  const Tensor y(kF32, {2});
  Chain chain;
  chain.Output(chain.Step(Function(LW_NEG), chain.Input(x)), y);
  const Operator op = Create(chain.config());
  chain.steps[0].unary = LW_EXP;
  int64_t size = 2;
  int64_t stride = 2;
  const lw_input in = {x.floats(), 1, &size, &stride};
  const lw_output out = {y.floats(), 1, &size, nullptr};
  Require(lw_setup_chain(op.get(), &in, &out));
  size = stride = 1;
  Require(lw_run(op.get(), nullptr));
  EXPECT_TRUE(Holds(y, {-1, -3}));

  Require(lw_setup_chain(op.get(), &in, &out));  // the same arrays, with other contents
  x.Write({5, 6, 7, 8});
  Require(lw_run(op.get(), nullptr));
  EXPECT_TRUE(Holds(y, {-5, -3}));
}

}  // namespace
}  // namespace lwtest
