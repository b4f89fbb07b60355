# Sourced by the other scripts. Nothing is installed without saying so first.

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# has_driver: is there an OpenCL loader, and a driver for it to find?
has_driver() {
  [ "$(uname)" = Darwin ] && return 0
  PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep 'libOpenCL\.so\.1' >/dev/null || return 1
  [ -n "${OCL_ICD_FILENAMES:-}${OCL_ICD_VENDORS:-}" ] || compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null
}

# install_debian WHY PACKAGE...: installs those that are missing.
install_debian() {
  local why=$1 missing=() package
  shift
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "$why Installing with apt-get: ${missing[*]}" >&2
  as_root apt-get update -qq </dev/null >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# install_driver: the loader and PoCL, which runs kernels on the CPU.
install_driver() {
  local why="No OpenCL driver was found."
  if command -v apt-get >/dev/null; then
    install_debian "$why" ocl-icd-libopencl1 pocl-opencl-icd
  elif command -v dnf >/dev/null; then
    echo "$why Installing with dnf: ocl-icd pocl" >&2
    as_root dnf install -y ocl-icd pocl </dev/null >&2
  elif command -v pacman >/dev/null; then
    echo "$why Installing with pacman: ocl-icd pocl" >&2
    as_root pacman -S --needed --noconfirm ocl-icd pocl </dev/null >&2
  else
    echo "$why Install an OpenCL loader, and PoCL or your GPU's driver." >&2
    return 1
  fi
}

# install_conda NAME PACKAGE...: installs packages from conda-forge in a folder of the user's cache, and prints its path.
install_conda() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/clrepl
  local prefix=$cache/$1
  shift
  if [ "$(cat "$prefix/installed" 2>/dev/null)" != "$*" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "Put micromamba on the PATH: it is needed to install $* from conda-forge." >&2
      return 1
    fi
    echo "Installing $* from conda-forge in $prefix" >&2
    micromamba create --yes --quiet --root-prefix "$cache/packages" --prefix "$prefix" \
      --override-channels --channel conda-forge "$@" </dev/null >&2 || return 1
    echo "$*" >"$prefix/installed"
  fi
  echo "$prefix"
}

# Each of these installs a driver for the tests, and prints its folder.
install_intel() { install_conda intel-opencl-rt intel-opencl-rt=2026.2; }
install_pocl_7() { install_conda pocl-7 pocl-cpu=7.1; }
install_pocl_remote() { install_conda pocl-remote-6 pocl-cpu=6 pocl-remote=6; }
