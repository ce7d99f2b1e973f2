// A thread's share of a walk, and its loads and stores. Layouts and types are chosen at run time,
// by branches that a whole block takes alike, once for all the elements of a batch.
#ifndef LW_CUDA_ACCESS_CUH
#define LW_CUDA_ACCESS_CUH

#include "cuda/platform.cuh"

// A row of LW_CUDA_KERNELS.
template <int kPackLanes, int kBatchPacks, unsigned kSizeMask, bool kIsGeneral>
struct form {
  static constexpr int kLanes = kPackLanes, kPacks = kBatchPacks;
  static constexpr unsigned kSizes = kSizeMask;
  static constexpr bool kGeneral = kIsGeneral;
  using index = std::conditional_t<kGeneral, uint64_t, uint32_t>;
  using offset = std::make_signed_t<index>;
};

// ---- Places ------------------------------------------------------------------------------------

// Which of its block's lines a thread has, and which of the threads along that line it is.
struct seat {
  unsigned line, position;
  unsigned positions;
};

LW_INLINE seat seat_of(const lw_walk& walk, unsigned low_bits) {
  const unsigned high = threadIdx.x >> low_bits;
  return {high & ((1U << walk.line_bits) - 1),
          (high >> walk.line_bits << low_bits) | (threadIdx.x & ((1U << low_bits) - 1)),
          walk.threads >> walk.line_bits};
}

LW_INLINE unsigned lines_per_thread(const lw_walk& walk) {
  return walk.packing == LW_ACROSS ? LW_QUAD : 1;
}

template <class F>
LW_INLINE typename F::index first_line(const lw_walk& walk, unsigned seat_line) {
  const typename F::index group = blockIdx.x;
  return ((group << walk.line_bits) + seat_line) * lines_per_thread(walk);
}

// Calls visit(line, its index in the block) on one thread for each of the block's lines.
template <class F, class Visit>
LW_INLINE void each_line(const lw_walk& walk, Visit visit) {
  LW_NO_UNROLL
  for (unsigned i = threadIdx.x; i < lines_per_thread(walk) << walk.line_bits; i += walk.threads) {
    const typename F::index line = first_line<F>(walk, 0) + i;
    if (line < walk.lines) visit(line, i);
  }
}

// A thread's elements in one span.
template <class F>
struct batch {
  typename F::index line, first;
  int pack_step, lane_step;  // in positions
  int room;                  // positions from `first` to the end of the span
  bool has_whole_packs;

  __device__ bool has(int pack, int lane = 0) const {
    return pack * pack_step + lane * lane_step < room;
  }
};

template <class F>
LW_INLINE batch<F> batch_at(const lw_walk& walk, seat at, lw_packing packing,
                            typename F::index start) {
  using index = typename F::index;
  const index left = static_cast<index>(walk.length) - start;
  const int span = static_cast<int>(left < walk.span ? left : walk.span);
  const int skipped = static_cast<int>(at.position) * (packing == LW_ALONG ? F::kLanes : 1);
  const int positions = static_cast<int>(at.positions);
  batch<F> b;
  b.line = first_line<F>(walk, at.line);
  b.first = start + skipped;
  b.pack_step = packing == LW_ACROSS ? positions : positions * F::kLanes;
  b.lane_step = packing == LW_SPACED ? positions : packing == LW_ALONG;
  b.room = b.line < static_cast<index>(walk.lines) ? span - skipped : 0;
  b.has_whole_packs = packing == LW_ACROSS || span % F::kLanes == 0;
  return b;
}

// Calls visit(batch, the span's start) for each of the block's spans.
template <class F, class Visit>
LW_INLINE void each_batch(const lw_walk& walk, Visit visit) {
  using index = typename F::index;
  const seat at = seat_of(walk, walk.low_bits);
  for (index start = blockIdx.y * walk.span; start < static_cast<index>(walk.length);
       start += walk.splits * walk.span) {
    visit(batch_at<F>(walk, at, walk.packing, start), start);
  }
}

// ---- Addresses ---------------------------------------------------------------------------------

LW_INLINE uint32_t divide(uint32_t n, const lw_divisor& by) {
  return __umulhi(2 * n, by.short_multiplier) >> by.shift;
}

LW_CALLED int64_t wide_offset(const lw_walk& walk, const lw_operand& operand, uint64_t line,
                              uint64_t position) {
  uint64_t offset = 0;
  LW_NO_UNROLL
  for (uint32_t d = 0; d < walk.rank; d++) {
    const lw_divisor& by = walk.divisors[d];
    const uint64_t n = d < walk.line_dimension ? position : line;
    offset += (__umul64hi(2 * n, by.multiplier) >> by.shift) * operand.weights[d];
  }
  return static_cast<int64_t>(offset);
}

// Adds the offsets of first, first + step, ... over the dimensions [begin, end).
template <int kCount>
LW_INLINE void add_offsets(const lw_walk& walk, const lw_operand& operand, uint32_t begin,
                           uint32_t end, uint32_t first, uint32_t step, uint32_t* offsets) {
  EACH(i, kCount) offsets[i] += (first + i * step) * static_cast<uint32_t>(operand.weights[begin]);
  LW_NO_UNROLL
  for (uint32_t d = begin + 1; d < end; d++) {
    const auto weight = static_cast<uint32_t>(operand.weights[d]);
    if (weight == 0) continue;
    EACH(i, kCount) offsets[i] += divide(first + i * step, walk.divisors[d]) * weight;
  }
}

// Finds the elements of an operand on one line.
template <class F>
class locator {
 public:
  __device__ locator(const lw_walk& walk, const lw_operand& operand, typename F::index line)
      : walk_(walk), operand_(operand), line_(line) {
    add_offsets<1>(walk, operand, walk.line_dimension, walk.rank, line, 0, &line_offset_);
  }

  // Of kCount positions, `step` apart.
  template <int kCount>
  __device__ void find(typename F::index first, int step,
                       typename F::offset (&offsets)[kCount]) const {
    if (F::kGeneral && walk_.is_wide) {
      EACH(i, kCount) offsets[i] = wide_offset(walk_, operand_, line_, first + i * step);
      return;
    }
    uint32_t sums[kCount];
    EACH(i, kCount) sums[i] = line_offset_;
    add_offsets<kCount>(walk_, operand_, 0, walk_.line_dimension, first, step, sums);
    EACH(i, kCount) offsets[i] = static_cast<int32_t>(sums[i]);
  }

 private:
  const lw_walk& walk_;
  const lw_operand& operand_;
  typename F::index line_;
  uint32_t line_offset_ = 0;
};

// ---- Types -------------------------------------------------------------------------------------

template <int kBytes>
struct word;
// clang-format off
template <> struct word<1> { using type = uint8_t; };
template <> struct word<2> { using type = uint16_t; };
template <> struct word<4> { using type = uint32_t; };
template <> struct word<8> { using type = uint2; };
template <> struct word<16> { using type = uint4; };
// clang-format on

// Calls visit(an unsigned integer of the operand's element size).
template <class F, class Visit>
LW_INLINE void with_element(const lw_operand& operand, Visit visit) {
  if constexpr ((F::kSizes & 4) != 0) {
    if (F::kSizes == 4 || operand.size == 4) return visit(uint32_t{});
  }
  if constexpr ((F::kSizes & 2) != 0) {
    if (F::kSizes % 2 == 0 || operand.size == 2) return visit(uint16_t{});
  }
  if constexpr ((F::kSizes & 1) != 0) visit(uint8_t{});
}

// A batch of values, or between load() and widen() their bits as stored.
template <class F>
struct values {
  float at[F::kPacks][F::kLanes];
};

template <class F, class Change>
LW_INLINE void change_each(values<F>& v, Change change) {
  EACH(p, F::kPacks) EACH(l, F::kLanes) v.at[p][l] = change(v.at[p][l]);
}

// From the low bits of each lane to its value.
template <class F, class Element>
LW_INLINE void decode(const lw_operand& from, values<F>& v, Element) {
  if constexpr (sizeof(Element) == 2) {
    if (from.dtype == LW_F16) {
      change_each(v, [](float x) { return __half2float(__ushort_as_half(v_bits(x))); });
    } else {
      change_each(v, [](float x) { return v_from_bits(vi_shift_left(v_bits(x), 16)); });
    }
  } else if constexpr (sizeof(Element) == 1) {
    const int bias = from.dtype == LW_QS8 ? 128 : 0;
    change_each(v, [&](float x) {
      return f_dequantize(v_from_int(((v_bits(x) + bias) & 255) - bias), from.quantization);
    });
  }
}

template <class F, class Element>
LW_INLINE void encode(const lw_operand& to, values<F>& v, Element) {
  if constexpr (sizeof(Element) == 2) {
    if (to.dtype == LW_F16) {
      change_each(v, [](float x) { return v_from_bits(__half_as_ushort(__float2half_rn(x))); });
    } else {
      change_each(
          v, [](float x) { return v_from_bits(__bfloat16_as_ushort(__float2bfloat16_rn(x))); });
    }
  } else if constexpr (sizeof(Element) == 1) {
    const int lowest = to.dtype == LW_QS8 ? -128 : 0;
    change_each(v, [&](float x) {
      const int steps = __float2int_rn(f_quantize(x, to.quantization));
      return v_from_bits(vi_min(vi_max(steps, lowest), lowest + 255) & 255);
    });
  }
}

// ---- Loads and stores --------------------------------------------------------------------------

template <class F>
LW_INLINE bool moves_packs(const lw_operand& operand, const batch<F>& b) {
  return operand.is_packed && b.has_whole_packs;
}

// Calls visit(reference to a pack or to one element, pack, lane) for all that the batch has.
template <class F, class Element, class Visit>
LW_INLINE void each_access(const lw_walk& walk, const lw_operand& operand, const batch<F>& b,
                           Element, Visit visit) {
  using pack = typename word<F::kLanes * sizeof(Element)>::type;
  auto* data = reinterpret_cast<Element*>(operand.data);
  const locator<F> line(walk, operand, b.line);
  if (moves_packs(operand, b)) {
    typename F::offset offsets[F::kPacks];
    line.find(b.first, b.pack_step, offsets);
    EACH(p, F::kPacks) {
      if (b.has(p)) visit(*reinterpret_cast<pack*>(data + offsets[p]), p, 0);
    }
    return;
  }
  EACH(p, F::kPacks) {
    if (!b.has(p)) break;
    typename F::offset offsets[F::kLanes];
    line.find(b.first + p * b.pack_step, b.lane_step, offsets);
    EACH(l, F::kLanes) {
      if (b.has(p, l)) visit(data[offsets[l]], p, l);
    }
  }
}

// Only starts the loads, so that those of several operands can be in flight together.
template <class F>
LW_INLINE values<F> load(const lw_walk& walk, const lw_operand& from, const batch<F>& b) {
  values<F> v = {};
  with_element<F>(from, [&](auto element) {
    each_access(walk, from, b, element, [&](const auto& memory, int p, int l) {
      const auto bits = memory;
      if constexpr (sizeof bits <= sizeof(float)) {
        v.at[p][l] = v_from_bits(bits);
      } else {
        memcpy(v.at[p], &bits, sizeof bits);
      }
    });
  });
  return v;
}

template <class F>
LW_INLINE void widen(const lw_operand& from, const batch<F>& b, values<F>& v) {
  with_element<F>(from, [&](auto element) {
    constexpr int kPerWord = sizeof(float) / sizeof element;
    if (kPerWord > 1 && moves_packs(from, b)) {
      const values<F> packed = v;
      EACH(p, F::kPacks) EACH(l, F::kLanes) {
        const int shift = l % kPerWord * 32 / kPerWord;
        v.at[p][l] = v_from_bits(v_bits(packed.at[p][l / kPerWord]) >> shift);
      }
    }
    decode(from, v, element);
  });
}

template <class F>
LW_INLINE void store(const lw_walk& walk, const lw_operand& to, const batch<F>& b, values<F> v) {
  with_element<F>(to, [&](auto element) {
    constexpr int kPerWord = sizeof(float) / sizeof element;
    encode(to, v, element);
    each_access(walk, to, b, element, [&](auto& memory, int p, int l) {
      uint32_t words[F::kLanes] = {};
      EACH(i, sizeof memory == sizeof element ? 1 : F::kLanes) {
        const uint32_t bits = v_bits(v.at[p][l + i]);
        words[i / kPerWord] |= bits << i % kPerWord * 32 / kPerWord;
      }
      std::remove_reference_t<decltype(memory)> bits;
      memcpy(&bits, words, sizeof bits);
      memory = bits;
    });
  });
}

// ---- The first element of a line ---------------------------------------------------------------

template <class F>
using single = form<1, 1, F::kSizes, F::kGeneral>;

template <class F>
LW_INLINE float load_first(const lw_walk& walk, const lw_operand& from, typename F::index line) {
  const batch<single<F>> b = {line, 0, 0, 0, 1, false};
  values<single<F>> v = load(walk, from, b);
  widen(from, b, v);
  return v.at[0][0];
}

template <class F>
LW_INLINE void store_first(const lw_walk& walk, const lw_operand& to, typename F::index line,
                           float value) {
  store<single<F>>(walk, to, {line, 0, 0, 0, 1, false}, {{{value}}});
}

#endif
