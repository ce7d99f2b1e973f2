// Functions that are one or two IEEE operations, and their int32 forms.
#ifndef LW_MATH_ARITHMETIC_H
#define LW_MATH_ARITHMETIC_H

LW_INLINE vf f_identity(vf x, vf alpha, vf beta) { return x; }
LW_INLINE vf f_identity_gradient(vf x, vf dy, vf alpha, vf beta) { return dy; }

LW_INLINE vf f_neg(vf x, vf alpha, vf beta) { return v_neg(x); }
LW_INLINE vf f_neg_gradient(vf x, vf dy, vf alpha, vf beta) { return v_neg(dy); }

LW_INLINE vf f_square(vf x, vf alpha, vf beta) { return v_mul(x, x); }
LW_INLINE vf f_square_gradient(vf x, vf dy, vf alpha, vf beta) {
  const vf half = v_mul(x, dy);
  return v_add(half, half);
}

LW_INLINE vf f_reciprocal(vf x, vf alpha, vf beta) { return v_div(v_splat(1), x); }
LW_INLINE vf f_reciprocal_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  return v_neg(v_mul(v_mul(dy, y), y));
}
LW_INLINE vf f_reciprocal_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_neg(v_div(v_div(dy, x), x));
}

LW_INLINE vf f_floor(vf x, vf alpha, vf beta) { return v_floor(x); }
LW_INLINE vf f_floor_gradient(vf x, vf dy, vf alpha, vf beta) { return v_splat(0); }

LW_INLINE vf f_ceil(vf x, vf alpha, vf beta) { return v_ceil(x); }
LW_INLINE vf f_ceil_gradient(vf x, vf dy, vf alpha, vf beta) { return v_splat(0); }

LW_INLINE vf f_round(vf x, vf alpha, vf beta) { return v_round(x); }
LW_INLINE vf f_round_gradient(vf x, vf dy, vf alpha, vf beta) { return v_splat(0); }

LW_INLINE vf f_add(vf a, vf b) { return v_add(a, b); }
LW_INLINE vf f_sub(vf a, vf b) { return v_sub(a, b); }

LW_INLINE vf f_mul(vf a, vf b) { return v_mul(a, b); }
LW_INLINE void f_mul_gradient(vf a, vf b, vf dy, vf* da, vf* db) {
  *da = v_mul(dy, b);
  *db = v_mul(dy, a);
}

LW_INLINE vf f_div(vf a, vf b) { return v_div(a, b); }
LW_INLINE void f_div_gradient(vf a, vf b, vf dy, vf* da, vf* db) {
  const vf scaled = v_div(dy, b);
  *da = scaled;
  // Not over b * b, which overflows long before the result does.
  *db = v_neg(v_mul(scaled, v_div(a, b)));
}

LW_INLINE vf f_squared_difference(vf a, vf b) {
  const vf difference = v_sub(a, b);
  return v_mul(difference, difference);
}
LW_INLINE void f_squared_difference_gradient(vf a, vf b, vf dy, vf* da, vf* db) {
  const vf half = v_mul(v_sub(a, b), dy);
  *da = v_add(half, half);
  *db = v_neg(*da);
}

LW_INLINE vi i_identity(vi x) { return x; }
LW_INLINE vi i_neg(vi x) { return vi_sub(vi_splat(0), x); }
LW_INLINE vi i_add(vi a, vi b) { return vi_add(a, b); }
LW_INLINE vi i_sub(vi a, vi b) { return vi_sub(a, b); }
LW_INLINE vi i_mul(vi a, vi b) { return vi_mul(a, b); }
LW_INLINE vi i_div(vi a, vi b) {
  const vm by_zero = v_equal(v_from_int(b), v_splat(0));
  return vi_select(by_zero, b, vi_div(a, vi_select(by_zero, vi_splat(1), b)));
}

#endif
