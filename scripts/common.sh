# Shared by the scripts, which source it. It leaves them in the repository's root.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

jobs=${JOBS:-$(nproc)}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages NAME...: installs those of the Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt; expecting its equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# install_build_packages [NAME...]: what a build of the library needs, and these.
install_build_packages() {
  install_packages gcc libc6-dev cmake ninja-build libpthreadpool-dev libcpuinfo-dev "$@"
}

# install_test_packages [NAME...]: what a build of the tests needs, and these.
install_test_packages() {
  install_build_packages g++ libgtest-dev libfp16-dev "$@"
}

# install_client_packages: what -DLANEWISE_BUILD_CLIENT_TESTS=ON needs.
install_client_packages() {
  install_test_packages libonnx-dev libonnx-testdata libprotobuf-dev libdlpack-dev libxnnpack-dev
}

# configure NAME [CMAKE_OPTION...]: in build/NAME, with warnings as errors, no benchmarks, no CUDA.
configure() {
  cmake -S . -B "build/$1" -G Ninja --log-level=WARNING -DLANEWISE_WERROR=ON \
    -DLANEWISE_BUILD_BENCHMARKS=OFF -DLANEWISE_CUDA=OFF "${@:2}"
}

# build NAME [TARGET...]
build() {
  cmake --build "build/$1" -j "$jobs" --target "${2:-all}" "${@:3}"
}

# run_tests NAME [CTEST_OPTION...]
run_tests() {
  ctest --test-dir "build/$1" -j "$jobs" --output-on-failure --no-tests=error "${@:2}"
}
