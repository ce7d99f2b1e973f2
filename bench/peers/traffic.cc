// Not a peer: an estimate of the limit. It only moves the bytes that a case cannot avoid, as dense
// arrays, with cached or streaming stores on any number of threads, and computes nothing. x86 only.
#include <immintrin.h>
#include <pthreadpool.h>

#include "common/steps.h"
#include "peers/contender.h"

namespace bench {
namespace {

#ifdef __AVX512F__
using Vector = __m512i;
void stream(Vector* to, Vector v) { _mm512_stream_si512(to, v); }
#else
using Vector = __m256i;
void stream(Vector* to, Vector v) { _mm256_stream_si256(to, v); }
#endif

constexpr size_t kMaxArrays = 4;

struct Pass {
  std::vector<void*> in, out;
  size_t vectors = 0, parts = 1;
  bool streaming = false;
};

template <size_t kIn, size_t kOut, bool kStreaming>
void move(const Pass& pass, size_t begin, size_t end) {
  const Vector* in[kIn + 1];
  Vector* out[kOut + 1];
  for (size_t k = 0; k != kIn; k++) in[k] = static_cast<Vector*>(pass.in[k]);
  for (size_t k = 0; k != kOut; k++) out[k] = static_cast<Vector*>(pass.out[k]);
  Vector all{};
#pragma GCC unroll 4
  for (size_t i = begin; i < end; i++) {
    Vector v = Vector{} + 1;
#pragma GCC unroll 4
    for (size_t k = 0; k != kIn; k++) v |= in[k][i];
#pragma GCC unroll 4
    for (size_t k = 0; k != kOut; k++) kStreaming ? stream(out[k] + i, v) : void(out[k][i] = v);
    if (kOut == 0) all |= v;
  }
  asm volatile("" : : "x"(all) : "memory");
  if (kStreaming) _mm_sfence();
}

template <size_t kIn = 0, size_t kOut = 0>
void run_part(void* context, size_t part) {
  const Pass& pass = *static_cast<Pass*>(context);
  if constexpr (kIn < kMaxArrays) {
    if (pass.in.size() > kIn) return run_part<kIn + 1, kOut>(context, part);
  }
  if constexpr (kOut < kMaxArrays) {
    if (pass.out.size() > kOut) return run_part<kIn, kOut + 1>(context, part);
  }
  const size_t begin = pass.vectors * part / pass.parts;
  const size_t end = pass.vectors * (part + 1) / pass.parts;
  (pass.streaming ? move<kIn, kOut, true> : move<kIn, kOut, false>)(pass, begin, end);
}

// Leaves out broadcast tensors. In a conversion, the wider tensor counts as several arrays.
Pass make_pass(const Case& c, const std::vector<View>& in, const std::vector<View>& out) {
  const int64_t narrowest = std::min(c.a().element_size(), c.y.element_size());
  Pass pass;
  pass.vectors = (c.y.count() * narrowest + sizeof(Vector) - 1) / sizeof(Vector);
  const auto arrays = [&](const std::vector<View>& views) {
    std::vector<void*> starts;
    for (const View& view : views) {
      if (view.data == nullptr || view.count() != c.y.count()) continue;
      char* start = static_cast<char*>(view.data) - view.offset * view.element_size();
      for (int64_t k = 0; k < view.element_size() / narrowest; k++) {
        starts.push_back(start + k * pass.vectors * sizeof(Vector));
      }
    }
    return starts;
  };
  pass.in = arrays(in);
  pass.out = arrays(out);
  return pass;
}

std::vector<Pass> passes(const Case& c) {
  std::vector<Pass> work;
  if (c.kind == Kind::kChain) {
    std::vector<View> outputs;
    for (const std::string& name : chain(c.op).outputs) outputs.push_back(named_view(c, name));
    work.push_back(make_pass(c, c.inputs, outputs));
  } else if (c.forward) {
    work.push_back(make_pass(c, c.inputs, {c.y}));
  }
  if (c.backward) {
    std::vector<View> in = c.op == "add" || c.op == "sub" ? std::vector<View>{} : c.inputs;
    in.push_back(c.dy);
    work.push_back(make_pass(c, in, {c.da, c.db}));
  }
  return work;
}

}  // namespace

std::vector<Job> ways(const Case& c, int threads) {
  static pthreadpool_t pool = pthreadpool_create(threads);
  std::vector<Job> jobs;
  if (c.call != Call::kRun) return jobs;
  for (int parts = 1; parts <= threads; parts *= 2) {
    for (const bool streaming : {false, true}) {
      std::vector<Pass> work = passes(c);
      for (Pass& pass : work) {
        pass.parts = parts;
        pass.streaming = streaming;
      }
      jobs.emplace_back([work]() mutable {
        for (Pass& pass : work) {
          pass.parts == 1 ? run_part(&pass, 0)
                          : pthreadpool_parallelize_1d(pool, run_part, &pass, pass.parts, 0);
        }
      });
    }
  }
  return jobs;
}

}  // namespace bench
