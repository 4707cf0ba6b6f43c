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

# unpack_from_debian SUITE FOLDER PACKAGE...: with all that they need, and without installing them.
# It fails on another system than Debian for x86-64.
unpack_from_debian() {
  local suite=$1 folder=$2 mirror
  [[ ! -e $folder/unpacked ]] || return 0
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  [[ -n $mirror && $(uname -m) == x86_64 ]] || return 1
  local apt=$folder/apt
  mkdir -p "$apt"/{lists,archives}/partial
  : >"$apt/status"
  echo "deb $mirror $suite main" >"$apt/sources.list"
  local get=(apt-get -qq -o Dir::State::Lists="$apt/lists" -o Dir::State::status="$apt/status"
             -o Dir::Cache="$apt" -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=-
             -o APT::Sandbox::User="$(id -un)")
  # A failed download is an error, not another system.
  { "${get[@]}" update && "${get[@]}" install -y --download-only --no-install-recommends "${@:3}"; } >&2 || exit
  for package in "$apt"/archives/*.deb; do dpkg-deb -x "$package" "$folder"; done
  rm -r "$apt"
  touch "$folder/unpacked"
}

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

# build PRESET
build() {
  cmake --preset "$@" >&2
  cmake --build --preset "$1" --parallel "$(nproc)" >&2
}
