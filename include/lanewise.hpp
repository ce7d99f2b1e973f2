// lanewise.h for C++20: operators that own their handles, std::span shapes, and exceptions.
#ifndef LANEWISE_HPP
#define LANEWISE_HPP

#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "lanewise.h"

namespace lanewise {

class Error : public std::runtime_error {
 public:
  Error(lw_status status, const std::string& message) : runtime_error(message), status_(status) {}
  lw_status status() const noexcept { return status_; }

 private:
  lw_status status_;
};

inline void check(lw_status status) {
  if (status != LW_OK) throw Error(status, lw_last_error());
}

namespace detail {

inline void check_count(const char* items, size_t count, size_t expected) {
  if (count == expected) return;
  throw Error(LW_ERROR_ARGUMENT, std::string(items) + ": got " + std::to_string(count) +
                                     ", expected " + std::to_string(expected));
}

}  // namespace detail

using Dimensions = std::span<const int64_t>;

// A view borrows its shape and strides until the setup call. No strides means dense row-major.
inline lw_input input(const void* data, Dimensions shape, Dimensions strides = {}) {
  if (!strides.empty()) detail::check_count("strides", strides.size(), shape.size());
  return {data, shape.size(), shape.data(), strides.empty() ? nullptr : strides.data()};
}

inline lw_output output(void* data, Dimensions shape, Dimensions strides = {}) {
  const lw_input view = input(data, shape, strides);
  return {data, view.rank, view.shape, view.strides};
}

// Movable, not copyable. Any of the four kinds may be moved into a plain Operator after setup.
class Operator {
 public:
  Operator() = default;
  void run(const lw_context& context = {}) { check(lw_run(get(), &context)); }
  lw_operator* get() const noexcept { return handle_.get(); }

 protected:
  template <class Config>
  Operator(lw_status (*create)(const Config*, lw_operator**), const Config& config) {
    lw_operator* op = nullptr;
    check(create(&config, &op));
    handle_.reset(op);
  }

 private:
  struct Destroy {
    void operator()(lw_operator* op) const noexcept { lw_destroy(op); }
  };
  std::unique_ptr<lw_operator, Destroy> handle_;
};

class Unary : public Operator {
 public:
  explicit Unary(const lw_unary_config& config) : Operator(lw_create_unary, config) {}
  void setup(lw_input x, lw_output y) { check(lw_setup_unary(get(), x, y)); }
  void setup_backward(lw_input x, lw_input y, lw_input dy, lw_output dx) {
    check(lw_setup_unary_backward(get(), x, y, dy, dx));
  }
};

class Binary : public Operator {
 public:
  explicit Binary(const lw_binary_config& config) : Operator(lw_create_binary, config) {}
  void setup(lw_input a, lw_input b, lw_output y) { check(lw_setup_binary(get(), a, b, y)); }
  void setup_backward(lw_input a, lw_input b, lw_input dy, lw_output da, lw_output db) {
    check(lw_setup_binary_backward(get(), a, b, dy, da, db));
  }
};

class BatchNorm : public Operator {
 public:
  explicit BatchNorm(const lw_batch_norm_config& config) : Operator(lw_create_batch_norm, config) {}
  void setup(const lw_batch_norm_args& args) { check(lw_setup_batch_norm(get(), &args)); }
  void setup_backward(const lw_batch_norm_backward_args& args) {
    check(lw_setup_batch_norm_backward(get(), &args));
  }
};

class Chain : public Operator {
 public:
  explicit Chain(const lw_chain_config& config)
      : Operator(lw_create_chain, config),
        input_count_(config.input_count),
        output_count_(config.output_count) {}

  void setup(std::span<const lw_input> inputs, std::span<const lw_output> outputs) {
    if (inputs.size() != input_count_ || outputs.size() != output_count_) {
      lw_setup_chain(get(), nullptr, nullptr);  // like any failed setup, this one unbinds
      detail::check_count("inputs", inputs.size(), input_count_);
      detail::check_count("outputs", outputs.size(), output_count_);
    }
    check(lw_setup_chain(get(), inputs.data(), outputs.data()));
  }

 private:
  size_t input_count_, output_count_;
};

}  // namespace lanewise

#endif
