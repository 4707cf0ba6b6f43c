# Functions that prepare a Debian or Ubuntu machine. Source this from the repository's root.

build_packages=(g++ cmake ninja-build libboost-regex-dev libcli11-dev libcsv-dev libfmt-dev
                libxxhash-dev nlohmann-json3-dev zlib1g-dev opencl-c-headers ocl-icd-libopencl1)
peer_packages=(libclblast1 libopenblas0-pthread)
test_packages=(dpkg-dev file libblas3 libgmock-dev libgtest-dev librapidcheck-dev ocl-icd-opencl-dev
               pkg-config pocl-opencl-icd python3)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=300 "$@" >&2
}

# Ubuntu keeps most of the packages in "universe".
enable_universe() {
  grep -qx ID=ubuntu /etc/os-release || return 0
  [[ $(apt-cache policy) != *c=universe* ]] || return 0
  apt_get install software-properties-common
  as_root add-apt-repository -y universe >&2
}

# Needs neither root nor a network if all are there already.
install_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  apt_get update || echo "Some package lists could not be updated; trying the others." >&2
  enable_universe
  apt_get install --no-install-recommends "${missing[@]}"
}

# Installs from PyPI into build/tools.
install_wheels() {
  install_packages python3-venv
  [[ -x build/tools/bin/pip ]] || /usr/bin/python3 -m venv build/tools
  build/tools/bin/pip install --quiet "$@" >&2
}

# private_apt SUITE FOLDER ARCHITECTURE ARGUMENT...: apt-get on lists of its own, in FOLDER, as on a
# Debian system that has nothing installed. It returns 2 on another system than Debian.
private_apt() {
  local apt=$2 mirror
  local get=(apt-get -qq -o Dir::State::Lists="$apt/lists" -o Dir::State::status="$apt/status"
             -o Dir::Cache="$apt" -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=-
             -o APT::Architecture="$3" -o APT::Architectures="$3" -o APT::Sandbox::User="$(id -un)")
  if [[ ! -e $apt/updated ]]; then
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
    [[ -n $mirror ]] || return 2
    mkdir -p "$apt"/{lists,archives}/partial
    : >"$apt/status"
    printf '%s %s %s main\n' deb "$mirror" "$1" deb-src "$mirror" "$1" >"$apt/sources.list"
    "${get[@]}" update >&2 || return
    touch "$apt/updated"
  fi
  "${get[@]}" "${@:4}" >&2
}

# unpack_from_debian SUITE FOLDER PACKAGE...: with all that they need, and without installing them.
# They are for $architecture, or amd64. It fails on another system than Debian for x86-64.
unpack_from_debian() {
  local folder=$2 status=0
  [[ ! -e $folder/unpacked ]] || return 0
  [[ $(uname -m) == x86_64 ]] || return 1
  private_apt "$1" "$folder/apt" "${architecture:-amd64}" \
    install -y --download-only --no-install-recommends "${@:3}" || status=$?
  ((status != 2)) || return 1
  ((status == 0)) || exit "$status" # A failed download is an error, not another system.
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb -x "$package" "$folder"; done
  rm -r "$folder/apt"
  touch "$folder/unpacked"
}

# Unpacks Debian 12's sources of what cmake/Dependencies.cmake would fetch, and prints the path of a
# file of settings that makes CMake build them into Temper.
provide_sources() (
  set -e
  folder=$PWD/build/sources
  # Where each is, once unpacked. Those that need no compiling come as binary packages.
  declare -A places=([csv]=libcsv [fmt]=fmtlib [zlib]=zlib [cli11]=usr [json]=usr [regex]=usr
                     [opencl]=usr/include [xxhash]=usr/include [googletest]=usr/src/googletest)
  if [[ ! -e $folder/settings.cmake ]]; then
    install_packages dpkg-dev
    rm -rf "$folder"
    mkdir -p "$folder/apt"
    cd "$folder/apt"
    private_apt bookworm "$PWD" amd64 source --download-only fmtlib libcsv zlib
    private_apt bookworm "$PWD" amd64 download googletest libboost1.81-dev libcli11-dev libxxhash-dev \
      nlohmann-json3-dev opencl-c-headers
    # The wheel's OpenCL loader is Debian 11's, which runs on an older glibc.
    private_apt bullseye "$PWD/older" amd64 download ocl-icd-libopencl1
    for source in *.dsc; do dpkg-source -x "$source" "../${source%%_*}" &>/dev/null; done
    for package in *.deb; do dpkg-deb -x "$package" ..; done
    cd ..
    rm -r apt ./*.orig.*
    mkdir licenses
    for name in fmtlib libcsv zlib; do cp $name/debian/copyright licenses/$name.txt; done
    for name in usr/share/doc/{lib,nlohmann,ocl,opencl}*; do cp "$name/copyright" "licenses/${name##*/}.txt"; done
    find usr/include/boost -mindepth 1 -maxdepth 1 -not -name 'regex*' -exec rm -r {} +
    {
      echo 'set(TEMPER_FETCH_ALL ON CACHE BOOL "")'
      echo "set(TEMPER_LICENSES \"$folder/licenses\" CACHE PATH \"\")"
      for name in "${!places[@]}"; do
        echo "set(FETCHCONTENT_SOURCE_DIR_${name^^} \"$folder/${places[$name]}\" CACHE PATH \"\")"
      done
    } >settings.cmake
  fi
  echo "$folder/settings.cmake"
)

# Installs into build/tools what pyproject.toml asks for, and prints nanobind's CMake folder.
provide_nanobind() {
  install_packages python3-dev
  install_wheels "$(grep -oE 'nanobind[<>=][^"]+' pyproject.toml)"
  build/tools/bin/python -m nanobind --cmake_dir
}

# Gives the Python module's sources compile commands in build/test.
add_python_target() {
  provide_nanobind >/dev/null
  cmake build/test -DTEMPER_PYTHON_TARGET=ON -DPython_EXECUTABLE="$PWD/build/tools/bin/python" >&2
}

has_library() {
  [[ $(/sbin/ldconfig -p) == *"$1"* ]]
}

# Makes NVRTC loadable, from NVIDIA's wheel where there is no CUDA toolkit.
provide_nvrtc() {
  local toolkit=${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}}
  if has_library libnvrtc.so || compgen -G "$toolkit/lib64/libnvrtc.so.*" >/dev/null; then return; fi
  install_wheels 'nvidia-cuda-nvrtc-cu12==12.9.*'
  local folder=("$PWD"/build/tools/lib/python3*/site-packages/nvidia/cuda_nvrtc/lib)
  export LD_LIBRARY_PATH=${folder[0]}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# configure_for SYSTEM FOLDER SETTING...: with cmake/toolchains/SYSTEM.cmake, and with every
# dependency built into Temper.
configure_for() {
  local sources
  sources=$(provide_sources)
  cmake -S . -B "$2" -G Ninja -C "$sources" --toolchain "$PWD/cmake/toolchains/$1.cmake" "${@:3}" >&2
}

# build PRESET
build() {
  cmake --preset "$@" >&2
  cmake --build --preset "$1" --parallel "$(nproc)" >&2
}
