# Shared by the scripts that build for other platforms, which source it instead of common.sh.
# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# unpack_packages ARCHITECTURE NAME...: into build/sysroot/ARCHITECTURE. Installed, they would
# conflict with the host's.
unpack_packages() {
  local root=$PWD/build/sysroot/$1
  [[ -d $root/usr ]] && return
  local apt=(apt-get -qq -o Dir::State::Lists="$root/lists" -o Dir::Cache="$root/cache"
    -o Dir::State::status=/dev/null -o APT::Architecture="$1" -o APT::Architectures="$1"
    -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$root"/{lists/partial,cache}
  "${apt[@]}" update
  (cd "$root" && "${apt[@]}" download "${@:2}")
  for package in "$root"/*.deb; do dpkg -x "$package" "$root"; done
  rm -r "$root"/{lists,cache,*.deb}
}

# configure_cross NAME TOOLCHAIN [CMAKE_OPTION...]. The FP16 headers are copied, since the host's
# include directory must stay off the path.
configure_cross() {
  install_packages cmake ninja-build googletest libfp16-dev
  mkdir -p build/sysroot/fp16
  cp -ru /usr/include/fp16{,.h} build/sysroot/fp16
  configure "$1" --no-warn-unused-cli --toolchain "$PWD/cmake/toolchains/$2.cmake" \
    -Dfp16_INCLUDE_DIR="$PWD/build/sysroot/fp16" -DLANEWISE_GOOGLETEST_SOURCE=/usr/src/googletest \
    "${@:3}"
}

# build_for_arm NAME DEBIAN_ARCHITECTURE TRIPLE: the library and its tests, in build/NAME.
build_for_arm() {
  install_packages "g++-$3" qemu-user
  unpack_packages "$2" libpthreadpool0 libpthreadpool-dev libcpuinfo0 libcpuinfo-dev
  configure_cross "$1" "$1-linux" -DCMAKE_FIND_ROOT_PATH="$PWD/build/sysroot/$2"
  build "$1"
}

install_emscripten() {
  install_packages emscripten
  export NODE_PATH=/usr/share/nodejs # its own modules
}
