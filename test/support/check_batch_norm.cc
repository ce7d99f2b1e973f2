#include "support/checker.h"

namespace lwtest {
namespace {

using Estimates = std::vector<Estimate>;

constexpr double kBound = 1e-5;  // on the variance and the normalised value

Values ReadOr(const Tensor& tensor, size_t count, double otherwise) {
  return tensor ? tensor.Read() : Values(count, otherwise);
}

// The forward pass, element by element.
struct Model {
  explicit Model(const BatchNorm& norm)
      : channels(static_cast<size_t>(norm.channels())),
        x(norm.x.Read()),
        per_channel(static_cast<double>(x.size()) / static_cast<double>(channels)),
        residual(ReadOr(norm.residual, x.size(), 0)),
        scale(ReadOr(norm.scale, channels, 1)),
        bias(ReadOr(norm.bias, channels, 0)),
        mean(ReadOr(norm.running_mean, channels, 0)),
        variance(ReadOr(norm.running_var, channels, 0)) {
    Shape strides(norm.x.shape().size());
    strides[norm.channel_dimension()] = 1;
    channel = Offsets(norm.x.shape(), strides, norm.x.shape());
    if (norm.training) TakeBatchStatistics();
    for (const double v : variance) invstd.push_back(1 / std::sqrt(v + norm.epsilon));
  }

  void TakeBatchStatistics() {
    mean = variance = Values(channels);
    for (size_t i = 0; i < x.size(); i++) mean[channel[i]] += x[i];
    for (double& sum : mean) sum /= per_channel;
    for (size_t i = 0; i < x.size(); i++) {
      const double deviation = x[i] - mean[channel[i]];
      variance[channel[i]] += deviation * deviation / per_channel;
    }
  }

  Estimate Normalised(size_t i) const {
    const double value = (x[i] - mean[channel[i]]) * invstd[channel[i]];
    return {value, kBound * std::max(1.0, std::abs(value))};
  }

  Estimate BeforeActivation(size_t i) const {
    return Normalised(i) * Estimate{scale[channel[i]]} + Estimate{bias[channel[i]]} +
           Estimate{residual[i]};
  }

  size_t channels;
  Values x;
  double per_channel;
  Values residual, scale, bias, mean, variance, invstd;
  std::vector<ptrdiff_t> channel;
};

Estimates Blend(const BatchNorm& norm, const Tensor& running, const Estimates& batch) {
  const Values old = ReadOr(running, batch.size(), 0);
  const double weight = norm.batch_weight;
  Estimates blended(old.size());
  for (size_t c = 0; c < old.size(); c++) {
    blended[c] = norm.x.count() == 0
                     ? Estimate{old[c]}
                     : Estimate{1 - weight} * Estimate{old[c]} + Estimate{weight} * batch[c];
  }
  return blended;
}

std::string Title(const BatchNorm& norm) {
  return Text(norm.training ? "training" : "inference", " batch norm on axis ", norm.axis, " with ",
              Name(norm.activation), ", epsilon ", norm.epsilon, ", weight ", norm.batch_weight,
              norm.biased_running_variance ? ", biased" : "");
}

Checker::Operands Inputs(const BatchNorm& norm) {
  return {
      {"x", norm.x},       {"residual", norm.residual},         {"scale", norm.scale},
      {"bias", norm.bias}, {"running_mean", norm.running_mean}, {"running_var", norm.running_var}};
}

}  // namespace

Fault Checker::Forward(const BatchNorm& norm) {
  const Model model(norm);
  Estimates y(model.x.size());
  for (size_t i = 0; i < y.size(); i++) y[i] = Apply(norm.activation, model.BeforeActivation(i));

  const double n = model.per_channel;
  const double correction = norm.biased_running_variance ? 1 : n / (n - 1);
  Estimates mean;
  Estimates variance;
  Estimates invstd;
  for (size_t c = 0; c < model.channels; c++) {
    mean.push_back({model.mean[c], kBound / model.invstd[c] + reference::Ulp(model.mean[c])});
    variance.push_back({model.variance[c] * correction, kBound * model.variance[c] * correction});
    invstd.push_back({model.invstd[c], kBound * model.invstd[c]});
  }
  if (y.empty()) mean = invstd = Estimates(model.channels, kUnspecified);

  Use(norm.config());
  const lw_batch_norm_args args = norm.args();
  return Judge([&] { return Title(norm); }, [&] { return lw_setup_batch_norm(op_.get(), &args); },
               Inputs(norm),
               {{"saved_mean", norm.saved_mean, mean},
                {"saved_invstd", norm.saved_invstd, invstd},
                {"new_running_mean", norm.new_running_mean, Blend(norm, norm.running_mean, mean)},
                {"new_running_var", norm.new_running_var, Blend(norm, norm.running_var, variance)},
                {"y", norm.y, std::move(y)}});
}

Fault Checker::Backward(const BatchNorm& norm) {
  const Model model(norm);  // from x itself: a saved mean is rounded
  const Values dy = norm.dy.Read();
  Estimates inner(dy.size());
  std::vector<Sum> scale_sums(model.channels);
  std::vector<Sum> bias_sums(model.channels);
  for (size_t i = 0; i < dy.size(); i++) {
    inner[i] = Gradient(norm.activation, model.BeforeActivation(i), dy[i]);
    scale_sums[model.channel[i]].Add(inner[i] * model.Normalised(i));
    bias_sums[model.channel[i]].Add(Gradient(1, inner[i]));
  }
  Estimates dscale(model.channels);
  Estimates dbias(model.channels);
  for (size_t c = 0; c < model.channels; c++) {
    dscale[c] = scale_sums[c].total();
    dbias[c] = bias_sums[c].total();
  }
  Estimates dx = inner;
  for (size_t i = 0; i < dy.size(); i++) {
    const ptrdiff_t c = model.channel[i];
    if (norm.training) {
      dx[i] =
          dx[i] - (dbias[c] + dscale[c] * model.Normalised(i)) * Estimate{1 / model.per_channel};
    }
    dx[i] = Gradient(model.scale[c] * model.invstd[c], dx[i]);
  }

  Use(norm.config());
  const lw_batch_norm_backward_args args = norm.backward_args();
  Operands inputs = Inputs(norm);
  inputs.push_back({"dy", norm.dy});
  inputs.push_back({"saved_mean", norm.saved_mean});
  inputs.push_back({"saved_invstd", norm.saved_invstd});
  return Judge([&] { return "backward " + Title(norm); },
               [&] { return lw_setup_batch_norm_backward(op_.get(), &args); }, inputs,
               {{"dbias", norm.dbias, dbias},
                {"dscale", norm.dscale, dscale},
                {"dresidual", norm.dresidual, std::move(inner)},
                {"dx", norm.dx, std::move(dx)}});
}

}  // namespace lwtest
