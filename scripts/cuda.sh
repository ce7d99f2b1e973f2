# Shared by the CUDA scripts, which source it after common.sh.
# shellcheck shell=bash

# install_cuda_tool PROGRAM PACKAGE...: unless it is on the PATH, takes it from NVIDIA's own wheels.
install_cuda_tool() {
  local root=$PWD/build/cuda-tools/nvidia/cu13 tools=$PWD/build/cuda-tools
  PATH=$PATH:$root/bin
  command -v "$1" >/dev/null && return
  install_packages python3-pip
  local wheels=("${@:2}")
  PYTHONPATH='' python3 -m pip install -q --root-user-action=ignore --disable-pip-version-check --no-deps --target "$tools/$1" "${wheels[@]/%/==13.2.86}"
  cp -rl "$tools/$1/nvidia" "$tools"
  # What CMake looks for in a toolkit.
  mkdir -p "$root/lib"
  ln -sfn lib "$root/lib64"
  ln -sf libcudart.so.13 "$root/lib/libcudart.so"
}

# Configures build/cuda. Its programs need no shared library but the C library, so they can move to
# another machine.
configure_cuda() {
  install_test_packages python3 libbenchmark-dev
  install_cuda_tool nvcc nvidia-cuda-{nvcc,crt,runtime,cccl} nvidia-nvvm
  local static="-static-libstdc++ -static-libgcc"
  configure cuda -DLANEWISE_CUDA=ON -DLANEWISE_BUILD_BENCHMARKS=ON \
    -DLANEWISE_USE_PTHREADPOOL=OFF -DLANEWISE_USE_CPUINFO=OFF \
    -DLANEWISE_SKIP_ISAS="sse2;avx;avx2;avx512" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DCMAKE_EXE_LINKER_FLAGS="$static" -DCMAKE_MODULE_LINKER_FLAGS="$static"
}
