#include "engine/stage.h"

#include "base/integers.h"
#include "library.h"

// Copies the dimensions that are not broadcast, and returns how many elements they have.
static size_t drop_broadcasts(const lw_box* box, lw_box* compact) {
  compact->data = box->data;
  compact->format = box->format;
  compact->rank = 0;
  size_t count = 1;
  for (size_t d = 0; d < box->rank; d++) {
    if (box->stride[d] == 0) continue;
    lw_extend_box(compact, box->size[d], box->stride[d]);
    count *= box->size[d];
  }
  for (size_t d = compact->rank; d < 2; d++) {
    compact->size[d] = 1;
    compact->stride[d] = (ptrdiff_t)lw_element_size(box->format.dtype);
  }
  return count;
}

static bool has_adjacent_rows(const lw_box* box) {
  return box->rank <= 2 && box->stride[0] == (ptrdiff_t)lw_element_size(box->format.dtype);
}

// Copies between a box and a dense buffer, one plane at a time.
static void copy_box(const lw_target* target, const lw_box* box, void* buffer, bool to_buffer) {
  const size_t element_size = lw_element_size(box->format.dtype);
  ptrdiff_t dense[LW_NEST_RANK];
  size_t position[LW_NEST_RANK];
  size_t second = 1;  // the plane's other dimension: the most nearly adjacent
  dense[0] = (ptrdiff_t)element_size;
  for (size_t d = 1; d < lw_max(box->rank, 2); d++) {
    dense[d] = dense[d - 1] * (ptrdiff_t)box->size[d - 1];
    position[d] = 0;
    if (lw_magnitude(box->stride[d]) < lw_magnitude(box->stride[second])) second = d;
  }
  lw_plane tensor = {box->data, box->stride[0], box->stride[second]};
  lw_plane staged = {buffer, dense[0], dense[second]};
  for (;;) {
    target->copy(to_buffer ? &staged : &tensor, to_buffer ? &tensor : &staged, box->size[second],
                 box->size[0], element_size);
    size_t d = 1;
    for (; d < box->rank && (d == second || position[d] + 1 == box->size[d]); d++) {
      tensor.data -= (ptrdiff_t)position[d] * box->stride[d];
      staged.data -= (ptrdiff_t)position[d] * dense[d];
      position[d] = 0;
    }
    if (d >= box->rank) return;
    position[d]++;
    tensor.data += box->stride[d];
    staged.data += dense[d];
  }
}

void lw_convert(lw_step_kind kind, const lw_format* format, lw_rows stored, float* values,
                size_t rows, size_t columns) {
  const bool widens = kind == LW_STEP_WIDEN;
  lw_step step = {.slot = {!widens, widens}};
  if (lw_is_quantized(format->dtype))
    (widens ? lw_widening_parameters : lw_narrowing_parameters)(*format, step.parameters);
  const lw_rows slots[2] = {stored, {(char*)values, (ptrdiff_t)(columns * sizeof(float))}};
  lw_library.kernels[format->dtype][kind][0](&step, slots, rows, columns);
}

// Stages alternate between two buffers, so that the last of them fills the first.
typedef struct relay {
  float* buffers[2];
  size_t stages_left;
} relay;

static float* next_buffer(relay* r) { return r->buffers[--r->stages_left % 2]; }

void lw_fetch(const lw_target* target, const lw_box* box, bool converts, float* buffer,
              float* scratch) {
  lw_box compact;
  size_t count = drop_broadcasts(box, &compact);
  size_t spreads = 0;
  for (size_t d = 0; d < box->rank; d++) spreads += box->stride[d] == 0;

  // Spreading works on 4-byte values, so narrower ones take a round trip for it.
  const bool narrows = !converts && spreads > 0 && lw_element_size(box->format.dtype) < 4;
  const bool widens = converts || narrows;
  const bool reads_in_place =
      has_adjacent_rows(&compact) && (widens || (spreads > 0 && compact.rank <= 1));
  relay stages = {{buffer, scratch}, !reads_in_place + widens + spreads + narrows};
  lw_format format = box->format;
  if (narrows) format.quantization = (lw_quantization){.scale = 1};

  float* values = (float*)box->data;
  if (!reads_in_place) {
    values = next_buffer(&stages);
    copy_box(target, &compact, values, true);
  }
  if (widens) {
    const lw_rows stored = {(char*)values, compact.stride[1]};
    const size_t rows = reads_in_place ? compact.size[1] : 1;
    values = next_buffer(&stages);
    lw_convert(LW_STEP_WIDEN, &format, stored, values, rows,
               reads_in_place ? compact.size[0] : count);
  }
  size_t inner = 1;
  for (size_t d = 0; spreads > 0 && d < box->rank; inner *= box->size[d++]) {
    if (box->stride[d] != 0) continue;
    float* spread = next_buffer(&stages);
    target->spread(spread, values, count / inner, box->size[d], inner);
    values = spread;
    count *= box->size[d];
  }
  if (narrows) {
    lw_convert(LW_STEP_NARROW, &format, (lw_rows){(char*)buffer, 0}, values, 1, count);
  }
}

void lw_put(const lw_target* target, const lw_box* box, bool converts, float* buffer,
            float* scratch) {
  lw_box compact;
  const size_t count = drop_broadcasts(box, &compact);
  if (converts && has_adjacent_rows(&compact)) {
    lw_convert(LW_STEP_NARROW, &box->format, (lw_rows){box->data, compact.stride[1]}, buffer,
               compact.size[1], compact.size[0]);
    return;
  }
  if (converts) {
    lw_convert(LW_STEP_NARROW, &box->format, (lw_rows){(char*)scratch, 0}, buffer, 1, count);
  }
  copy_box(target, &compact, converts ? scratch : buffer, false);
}

size_t lw_fold(const lw_target* target, const lw_box* box, float* buffer) {
  size_t count = 1;
  for (size_t d = 0; d < box->rank; d++) count *= box->size[d];
  // Outer dimensions first: they fold in long runs, and leave less for the inner ones.
  size_t outer = 1;
  for (size_t d = box->rank; d-- > 0;) {
    if (box->stride[d] != 0) {
      outer *= box->size[d];
      continue;
    }
    count /= box->size[d];
    target->fold(buffer, outer, box->size[d], count / outer);
  }
  return count;
}
