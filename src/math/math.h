// Every elementwise function, on the primitives of the ISA header that was included first.
// For each name in functions.h:
//
//   unary    vf f_NAME(vf x, vf alpha, vf beta)
//            vf f_NAME_gradient(vf x, vf dy, vf alpha, vf beta)
//            vf f_NAME_gradient_from_y(vf y, vf dy, vf alpha, vf beta), if FROM_X_OR_Y
//   binary   vf f_NAME(vf a, vf b)
//            void f_NAME_gradient(vf a, vf b, vf dy, vf* da, vf* db), if nonlinear
//   integer  vi i_NAME(vi x) or vi i_NAME(vi a, vi b)
//
// A lane's result never depends on its neighbours. The error beside a function is the worst that
// test/accuracy finds on x86; docs/numerics.md has the bounds and the method.
#ifndef LW_MATH_MATH_H
#define LW_MATH_MATH_H

#include "math/arithmetic.h"
#include "math/exponential.h"
#include "math/functions.h"
#include "math/gaussian.h"
#include "math/logarithm.h"
#include "math/logistic.h"
#include "math/power.h"
#include "math/roots.h"
#include "math/selection.h"
#include "math/trigonometric.h"

#endif
