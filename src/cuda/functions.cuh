// The functions of math/, four lanes at a time. They are chosen at run time and called rather than
// inlined, which costs a few instructions per element and keeps one copy of each in a kernel.
#ifndef LW_CUDA_FUNCTIONS_CUH
#define LW_CUDA_FUNCTIONS_CUH

#include "cuda/access.cuh"

struct alignas(16) quad {
  float at[LW_QUAD];
};

struct quad_pair {
  quad a, b;
};

#define LANE_CASE(label, ...) \
  case label: EACH(l, LW_QUAD) __VA_ARGS__; break;

#define UNARY_CASE(op, name, ...) LANE_CASE(op, x.at[l] = f_##name(x.at[l], alpha, beta))
#define INTEGER_UNARY_CASE(op, name) \
  LANE_CASE(LW_OTHER_FORM + (op), x.at[l] = v_from_bits(i_##name(v_bits(x.at[l]))))

LW_CALLED quad unary(int function, quad x, float alpha, float beta) {
  switch (function) {
    LW_UNARY_FUNCTIONS(UNARY_CASE)
    LW_INTEGER_UNARY_FUNCTIONS(INTEGER_UNARY_CASE)
    default: break;
  }
  return x;
}

#define CASE_FROM_X(op, name)
#define CASE_FROM_X_OR_Y(op, name) \
  LANE_CASE(LW_OTHER_FORM + (op),  \
            dy.at[l] = f_##name##_gradient_from_y(x.at[l], dy.at[l], alpha, beta))
#define GRADIENT_CASE(op, name, cost, parameters, source)                       \
  LANE_CASE(op, dy.at[l] = f_##name##_gradient(x.at[l], dy.at[l], alpha, beta)) \
  CASE_##source(op, name)

LW_CALLED quad gradient(int function, quad x, quad dy, float alpha, float beta) {
  switch (function) {
    LW_UNARY_FUNCTIONS(GRADIENT_CASE)
    default: break;
  }
  return dy;
}

#define BINARY_CASE(op, name, ...) LANE_CASE(op, a.at[l] = f_##name(a.at[l], b.at[l]))
#define INTEGER_BINARY_CASE(op, name) \
  LANE_CASE(LW_OTHER_FORM + (op), a.at[l] = v_from_bits(i_##name(v_bits(a.at[l]), v_bits(b.at[l]))))

LW_CALLED quad binary(int function, quad a, quad b) {
  switch (function) {
    LW_BINARY_FUNCTIONS(BINARY_CASE)
    LW_INTEGER_BINARY_FUNCTIONS(INTEGER_BINARY_CASE)
    default: break;
  }
  return a;
}

#define BINARY_GRADIENT_CASE(op, name, ...) \
  LANE_CASE(op, f_##name##_gradient(a.at[l], b.at[l], dy.at[l], &a.at[l], &b.at[l]))

LW_CALLED quad_pair binary_gradient(int function, quad a, quad b, quad dy) {
  switch (function) {
    LW_NONLINEAR_BINARY_FUNCTIONS(BINARY_GRADIENT_CASE)
    default: break;
  }
  return {a, b};
}

// Quad q of a batch's values.
template <class F>
LW_INLINE quad get_quad(const values<F>& v, int q) {
  quad x;
  EACH(l, LW_QUAD) x.at[l] = v.at[q * LW_QUAD / F::kLanes][q * LW_QUAD % F::kLanes + l];
  return x;
}

template <class F>
LW_INLINE void set_quad(values<F>& v, int q, quad x) {
  EACH(l, LW_QUAD) v.at[q * LW_QUAD / F::kLanes][q * LW_QUAD % F::kLanes + l] = x.at[l];
}

#endif
