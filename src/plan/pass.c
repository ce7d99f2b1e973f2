#include "plan/pass.h"

#include "plan/overlap.h"

// An output that is exactly an input must not be stored while later steps still read that input.
static void defer_hazards(lw_program* program, const lw_view* const* views) {
  program->deferred = 0;
  for (size_t s = 0; s + 1 < program->step_count; s++) {
    const lw_step* step = &program->steps[s];
    for (int i = step->inputs; i < step->inputs + step->outputs; i++) {
      const lw_slot_id output = step->slot[i];
      if (program->slots[output].role != LW_OUTPUT) continue;
      for (size_t input = 0; input < program->tensors; input++) {
        if (input != output && lw_same_elements(views[input], views[output]) &&
            lw_is_read_after(program, s, (lw_slot_id)input)) {
          program->deferred |= (uint16_t)(1U << output);
        }
      }
    }
  }
}

void lw_complete_pass(lw_pass* pass, const lw_view* const* views, size_t lead) {
  lw_build_nest(&pass->nest, views, pass->program.tensors, lead);
  if (pass->nest.count > 0) defer_hazards(&pass->program, views);
}
