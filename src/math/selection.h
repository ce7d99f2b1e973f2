// Functions that choose among linear pieces, and their int32 forms.
#ifndef LW_MATH_SELECTION_H
#define LW_MATH_SELECTION_H

// A comparison swallows NaN; this hands it on.
LW_INLINE vf unless_nan(vf x, vf value) { return v_select(v_is_number(x), value, x); }

LW_INLINE vm is_positive(vf x) { return v_less(v_splat(0), x); }
LW_INLINE vm is_between(vf x, vf low, vf high) { return vm_and(v_less(low, x), v_less(x, high)); }
LW_INLINE vf relu(vf x) { return v_at_least(x, v_splat(0)); }
LW_INLINE vf clamp_to(vf x, float low, float high) {
  return v_at_most(v_at_least(x, v_splat(low)), v_splat(high));
}

LW_INLINE vf f_relu(vf x, vf alpha, vf beta) { return relu(x); }
LW_INLINE vf f_relu_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  return v_select(is_positive(y), dy, relu(y));
}
LW_INLINE vf f_relu_gradient(vf x, vf dy, vf alpha, vf beta) {
  return f_relu_gradient_from_y(x, dy, alpha, beta);
}

LW_INLINE vf f_clamp(vf x, vf alpha, vf beta) { return v_at_most(v_at_least(x, alpha), beta); }
LW_INLINE vf f_clamp_gradient(vf x, vf dy, vf alpha, vf beta) {
  return unless_nan(x, v_keep(is_between(x, alpha, beta), dy));
}

LW_INLINE vf f_leaky_relu(vf x, vf alpha, vf beta) {
  return v_select(is_positive(x), x, v_mul(x, alpha));
}
LW_INLINE vf f_leaky_relu_gradient(vf x, vf dy, vf alpha, vf beta) {
  return unless_nan(x, v_select(is_positive(x), dy, v_mul(dy, alpha)));
}

LW_INLINE vf f_hardsigmoid(vf x, vf alpha, vf beta) {
  return clamp_to(v_fma(x, alpha, beta), 0, 1);
}
LW_INLINE vf f_hardsigmoid_gradient(vf x, vf dy, vf alpha, vf beta) {
  const vm sloped = is_between(v_fma(x, alpha, beta), v_splat(0), v_splat(1));
  return unless_nan(x, v_keep(sloped, v_mul(dy, alpha)));
}

// Error: under 3.3 ULP.
LW_INLINE vf f_hardswish(vf x, vf alpha, vf beta) {
  const vf bounded = v_at_least(x, v_splat(-3));
  // Just above 1/6 and short enough to triple exactly, so the gate is 0 at -3 and reaches 1 at 3.
  const float sixth = 0x1.555558p-3f;
  const vf gate = v_fma(bounded, v_splat(sixth), v_splat(3 * sixth));
  return v_mul(bounded, v_at_most(gate, v_splat(1)));
}
LW_INLINE vf f_hardswish_gradient(vf x, vf dy, vf alpha, vf beta) {
  const vf curved = v_mul(dy, v_fma(x, v_splat(1.0f / 3), v_splat(0.5f)));
  return v_select(v_less_equal(v_splat(3), x), dy, v_drop(v_less_equal(x, v_splat(-3)), curved));
}

LW_INLINE vf f_abs(vf x, vf alpha, vf beta) { return v_abs(x); }
LW_INLINE vf f_abs_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_select(is_positive(v_abs(x)), v_xor(dy, v_sign_bit(x)), x);
}

LW_INLINE vf f_sign(vf x, vf alpha, vf beta) {
  return v_select(is_positive(v_abs(x)), v_copysign(v_splat(1), x), x);
}
LW_INLINE vf f_sign_gradient(vf x, vf dy, vf alpha, vf beta) { return v_splat(0); }

// The part of dy that goes to the smaller of two operands, if that is `own`.
LW_INLINE vf share_of_smaller(vf own, vf other, vf dy) {
  const vf share = v_select(v_equal(own, other), v_mul(dy, v_splat(0.5f)), v_splat(NAN));
  return v_select(v_less(own, other), dy, v_drop(v_less(other, own), share));
}

LW_INLINE vf f_min(vf a, vf b) { return v_min(a, b); }
LW_INLINE void f_min_gradient(vf a, vf b, vf dy, vf* da, vf* db) {
  *da = share_of_smaller(a, b, dy);
  *db = share_of_smaller(b, a, dy);
}

LW_INLINE vf f_max(vf a, vf b) { return v_max(a, b); }
LW_INLINE void f_max_gradient(vf a, vf b, vf dy, vf* da, vf* db) {
  f_min_gradient(b, a, dy, da, db);
}

LW_INLINE vf f_prelu(vf a, vf b) { return f_leaky_relu(a, b, b); }
LW_INLINE void f_prelu_gradient(vf a, vf b, vf dy, vf* da, vf* db) {
  *da = f_leaky_relu_gradient(a, dy, b, b);
  *db = v_drop(is_positive(a), v_mul(dy, a));
}

LW_INLINE vf f_copysign(vf a, vf b) { return v_copysign(a, b); }
LW_INLINE void f_copysign_gradient(vf a, vf b, vf dy, vf* da, vf* db) {
  *da = f_abs_gradient(a, v_xor(dy, v_sign_bit(b)), b, b);
  *db = v_splat(0);
}

LW_INLINE vi i_relu(vi x) { return vi_max(x, vi_splat(0)); }
LW_INLINE vi i_abs(vi x) { return vi_max(x, vi_sub(vi_splat(0), x)); }
LW_INLINE vi i_min(vi a, vi b) { return vi_min(a, b); }
LW_INLINE vi i_max(vi a, vi b) { return vi_max(a, b); }

#endif
