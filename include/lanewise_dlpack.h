/* Turns a DLPack tensor into lanewise's views. Needs DLPack 0.6 or later; the library does not. */
#ifndef LANEWISE_DLPACK_H
#define LANEWISE_DLPACK_H

#include <dlpack/dlpack.h>

#include "lanewise.h"

typedef struct lw_dlpack_view {
  lw_input input; /* both borrow the tensor's data, shape and strides */
  lw_output output;
  lw_dtype dtype; /* int8 and uint8 are LW_QS8 and LW_QU8, whose quantization you supply */
  lw_device device;
} lw_dlpack_view;

/* Returns NULL, or why lanewise cannot take the tensor, in which case `view` is unchanged. */
static inline const char* lw_view_dlpack(const DLTensor* tensor, lw_dlpack_view* view) {
  static const struct {
    uint8_t code, bits;
    lw_dtype dtype;
  } types[] = {{kDLFloat, 32, LW_F32}, {kDLFloat, 16, LW_F16}, {kDLBfloat, 16, LW_BF16},
               {kDLInt, 32, LW_I32},   {kDLInt, 8, LW_QS8},    {kDLUInt, 8, LW_QU8}};
  if (!tensor || !view) return "tensor or view is NULL";
  if (tensor->ndim < 0 || tensor->ndim > LW_MAX_RANK) return "ndim is outside [0, LW_MAX_RANK]";
  if (tensor->dtype.lanes != 1) return "dtype.lanes is not 1";
  const DLDeviceType place = tensor->device.device_type;
  const bool is_cuda = place == kDLCUDA || place == kDLCUDAManaged;
  if (!is_cuda && place != kDLCPU && place != kDLCUDAHost) return "device is not the CPU or CUDA";

  for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
    if (types[i].code != tensor->dtype.code || types[i].bits != tensor->dtype.bits) continue;
    void* data = tensor->data ? (char*)tensor->data + tensor->byte_offset : tensor->data;
    const size_t rank = (size_t)tensor->ndim;
    const lw_dlpack_view result = {{data, rank, tensor->shape, tensor->strides},
                                   {data, rank, tensor->shape, tensor->strides},
                                   types[i].dtype,
                                   is_cuda ? LW_CUDA : LW_CPU};
    *view = result;
    return NULL; /* NOLINT(modernize-use-nullptr): C includes this too */
  }
  return "dtype is not float32, float16, bfloat16, int32, int8 or uint8";
}

#endif
