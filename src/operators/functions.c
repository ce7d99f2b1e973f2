#include "operators/functions.h"

#include <math.h>

#include "base/error.h"
#include "math/functions.h"
#include "plan/program.h"

typedef enum parameter_rule { NONE, ALPHA, ALPHA_BETA, BOUNDS } parameter_rule;
typedef enum gradient_source { FROM_X, FROM_X_OR_Y } gradient_source;

#define UNARY(op, name, cost, parameters, gradient) [op] = {#op, parameters, gradient},
static const struct {
  const char* name;
  parameter_rule parameters;
  gradient_source gradient;
} unary[LW_UNARY_END] = {UNARY(LW_NO_ACTIVATION, , , NONE, FROM_X) LW_UNARY_FUNCTIONS(UNARY)};

#define BINARY(op, ...) [op] = #op,
static const char* const binary_names[LW_BINARY_END] = {LW_BINARY_FUNCTIONS(BINARY)};

#define BIT(op, name) | UINT64_C(1) << (op)
static const uint64_t integer_unary = 0 LW_INTEGER_UNARY_FUNCTIONS(BIT);
static const uint64_t integer_binary = 0 LW_INTEGER_BINARY_FUNCTIONS(BIT);

const char* lw_unary_name(lw_unary_op function) { return unary[function].name; }

bool lw_has_gradient_from_y(lw_unary_op function) {
  return unary[function].gradient == FROM_X_OR_Y;
}

static lw_status check_parameters(lw_activation f, const char* role) {
  static const char* const needs[] = {
      [NONE] = "takes neither alpha nor beta",
      [ALPHA] = "needs a finite, nonzero alpha and no beta",
      [ALPHA_BETA] = "needs a finite, nonzero alpha and a finite beta",
      [BOUNDS] = "needs alpha < beta"};
  const bool has_alpha = isfinite(f.alpha) && f.alpha != 0;
  const bool fits[] = {[NONE] = f.alpha == 0 && f.beta == 0,
                       [ALPHA] = has_alpha && f.beta == 0,
                       [ALPHA_BETA] = has_alpha && isfinite(f.beta),
                       [BOUNDS] = f.alpha < f.beta};
  const parameter_rule rule = unary[f.op].parameters;
  LW_REQUIRE(fits[rule], LW_ERROR_ARGUMENT, "%s: %s %s, but alpha is %g and beta is %g", role,
             unary[f.op].name, needs[rule], f.alpha, f.beta);
  return LW_OK;
}

lw_status lw_check_unary(lw_activation function, lw_dtype dtype, const char* role) {
  LW_REQUIRE((int)function.op >= LW_IDENTITY && (int)function.op < LW_UNARY_END, LW_ERROR_ARGUMENT,
             "%s: unary function %d is unset or unknown", role, (int)function.op);
  LW_TRY(check_parameters(function, role));
  LW_REQUIRE(dtype != LW_I32 || (integer_unary >> function.op & 1), LW_ERROR_UNSUPPORTED,
             "%s: %s is not offered for LW_I32", role, unary[function.op].name);
  return LW_OK;
}

lw_status lw_check_binary(lw_binary_op function, lw_dtype dtype, const char* role) {
  LW_REQUIRE((int)function >= LW_ADD && (int)function < LW_BINARY_END, LW_ERROR_ARGUMENT,
             "%s: binary function %d is unset or unknown", role, (int)function);
  LW_REQUIRE(dtype != LW_I32 || (integer_binary >> function & 1), LW_ERROR_UNSUPPORTED,
             "%s: %s is not offered for LW_I32", role, binary_names[function]);
  return LW_OK;
}

lw_status lw_check_activation(lw_activation activation, lw_dtype dtype) {
  if (activation.op != LW_NO_ACTIVATION) return lw_check_unary(activation, dtype, "activation");
  if (activation.alpha == 0 && activation.beta == 0) return LW_OK;
  return check_parameters(activation, "activation");
}

lw_status lw_check_differentiable(lw_dtype dtype) {
  LW_REQUIRE(dtype == LW_F32 || lw_is_half(dtype), LW_ERROR_UNSUPPORTED, "%s has no gradients",
             lw_dtype_name(dtype));
  return LW_OK;
}
