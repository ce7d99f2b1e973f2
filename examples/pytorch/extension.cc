// torch.ops.lanewise.batch_norm_: inference batch norm, a residual add and a ReLU in place, on
// PyTorch's own threads. It uses PyTorch's stable C++ interface.
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>
#include <torch/csrc/stable/tensor.h>

#include <lanewise.hpp>
#include <optional>

namespace {

using torch::stable::Tensor;

lw_input view(const Tensor& tensor) {
  STD_TORCH_CHECK(tensor.is_cpu() && tensor.scalar_type() == torch::headeronly::ScalarType::Float,
                  "lanewise.batch_norm_ takes float32 tensors on the CPU");
  return lanewise::input(tensor.data_ptr(), tensor.sizes(), tensor.strides());
}

const float* per_channel(const Tensor& tensor, int64_t channels) {
  STD_TORCH_CHECK(tensor.is_contiguous() && tensor.numel() == channels,
                  "lanewise.batch_norm_ needs dense arrays of ", channels, " values");
  return static_cast<const float*>(view(tensor).data);
}

void parallel_for(void* /*user*/, void (*task)(void*, size_t), void* argument, size_t count) {
  torch::stable::parallel_for(0, static_cast<int64_t>(count), 1, [=](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i++) task(argument, i);
  });
}

// Eager PyTorch has no graph node to keep an operator in, so each call creates one.
Tensor batch_norm(const Tensor& x, const Tensor& mean, const Tensor& variance, const Tensor& scale,
                  const Tensor& bias, double epsilon, const std::optional<Tensor>& residual,
                  bool relu) {
  const int64_t channels = mean.numel();
  lanewise::BatchNorm norm({.dtype = LW_F32,
                            .channels = channels,
                            .channel_axis = 1,
                            .epsilon = static_cast<float>(epsilon),
                            .activation = {relu ? LW_RELU : LW_NO_ACTIVATION}});
  norm.setup({.x = view(x),
              .y = lanewise::output(x.data_ptr(), x.sizes(), x.strides()),
              .scale = per_channel(scale, channels),
              .bias = per_channel(bias, channels),
              .running_mean = per_channel(mean, channels),
              .running_var = per_channel(variance, channels),
              .residual = residual ? view(*residual) : lw_input{}});
  norm.run(
      {.executor = {.parallel_for = parallel_for, .threads = torch::stable::get_num_threads()}});
  return x;
}

}  // namespace

STABLE_TORCH_LIBRARY(lanewise, library) {
  library.def(
      "batch_norm_(Tensor(a!) x, Tensor mean, Tensor variance, Tensor scale, Tensor bias, float "
      "epsilon, "
      "Tensor? residual, bool relu) -> Tensor(a!)");
}

STABLE_TORCH_LIBRARY_IMPL(lanewise, CPU, library) {
  library.impl("batch_norm_", TORCH_BOX(&batch_norm));
}
