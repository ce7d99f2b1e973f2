// Lets compare_gpu.py run lanewise on a case line, over tensors that PyTorch owns. Each function
// returns NULL, or why it failed.
#include <exception>
#include <sstream>

#include "common/lanewise_job.h"

namespace {

bench::Case current;
bench::Job job;
std::string text;

template <typename Action>
const char* failure_of(Action action) try {
  action();
  return nullptr;
} catch (const std::exception& error) {
  return (text = error.what()).c_str();
}

// The inputs, then y, dy, da and db.
std::vector<bench::View*> views() {
  std::vector<bench::View*> all;
  all.reserve(current.inputs.size());
  for (bench::View& input : current.inputs) all.push_back(&input);
  all.insert(all.end(), {&current.y, &current.dy, &current.da, &current.db});
  return all;
}

void print(std::ostream& out, const bench::Shape& numbers) {
  out << '[';
  for (const int64_t number : numbers) out << number << ',';
  out << "],";
}

}  // namespace

// Describes the views as a Python list of (dtype, offset, shape, strides).
extern "C" const char* case_parse(const char* line, const char** description) {
  return failure_of([&] {
    job = {};
    current = bench::parse_case(line);
    current.dy = current.y;
    current.da = {current.a().dtype, current.a().shape, {}};
    current.db = {current.b().dtype, current.b().shape, {}};
    std::ostringstream out;
    for (const bench::View* view : views()) {
      out << '(' << view->dtype << ',' << view->offset << ',';
      print(out, view->shape);
      print(out, view->explicit_strides());
      out << "),";
    }
    *description = (text = '[' + out.str() + ']').c_str();
  });
}

extern "C" const char* case_bind(void* const* tensors, const bench::ChannelArrays* arrays,
                                 lw_device device, void* stream) {
  return failure_of([&] {
    for (bench::View* view : views()) view->data = *tensors++;
    current.arrays = *arrays;
    current.device = device;
    lw_context context = {};
    context.cuda_stream = stream;
    job = bench::lanewise_job(current, context);
    if (!job) throw std::runtime_error(lw_last_error());
  });
}

extern "C" const char* case_run() {
  return failure_of([] { job(); });
}
