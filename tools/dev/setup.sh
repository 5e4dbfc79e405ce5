# shellcheck shell=bash
# What the scripts in tools and .ci share. Source it from the root of the checkout.

say() {
    printf '\n== %s\n' "$*"
}

die() {
    printf '%s\n' "$@" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# Downloads are kept here, outside the checkout.
cache_folder() {
    echo "${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/cubridge"
}

has_header() {
    echo "#include <$1>" | "${CC:-cc}" -fsyntax-only -x c - 2>/dev/null
}

has_recent_cmake() {
    has cmake && printf '%s\n' 3.21 "$(cmake --version | awk 'NR == 1 {print $3}')" | sort -VC
}

has_sanitizers() {
    local sanitizers
    for sanitizers in address,undefined thread; do
        echo 'int main(void) { return 0; }' |
            "${CC:-cc}" -fsanitize="$sanitizers" -x c - -o /dev/null 2>/dev/null || return
    done
}

has_fuzzer() {
    has clang && echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -fsanitize=fuzzer,address -x c - -o /dev/null 2>/dev/null
}

has_aarch64_compiler() {
    has aarch64-linux-gnu-gcc && CC=aarch64-linux-gnu-gcc has_header stdio.h
}

has_toolkit() {
    has nvcc || [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]]
}

# Unless the need is met, prints "APT PACKAGES:DNF PACKAGES".
packages_for() {
    case $1 in
    compiler) has_header stdio.h || echo "gcc libc6-dev:gcc glibc-devel" ;;
    c++) has "${CXX:-g++}" || echo "g++:gcc-c++" ;;
    cmake) has_recent_cmake || echo "cmake:cmake" ;;
    ninja) has ninja || echo "ninja-build:ninja-build" ;;
    cmocka) has_header cmocka_pbc.h || echo "libcmocka-dev:libcmocka-devel" ;;
    reader)
        has_header expat.h || echo "libexpat1-dev:expat-devel"
        has_header zlib.h || echo "zlib1g-dev:zlib-devel"
        has_header lzma.h || echo "liblzma-dev:xz-devel"
        has_header sha2.h || echo "libmd-dev:libmd-devel"
        ;;
    model)
        has_header hdf5.h || has_header hdf5/serial/H5version.h || echo "libhdf5-dev:hdf5-devel"
        has_header yaml.h || echo "libyaml-dev:libyaml-devel"
        has_header jansson.h || echo "libjansson-dev:jansson-devel"
        has_header protobuf-c/protobuf-c.h || echo "libprotobuf-c-dev:protobuf-c-devel"
        has protoc-c || echo "protobuf-c-compiler:protobuf-c-compiler"
        ;;
    profiles) has_header json-c/json.h || echo "libjson-c-dev:json-c-devel" ;;
    wheels)
        has_header minizip/unzip.h || echo "libminizip-dev:minizip-compat-devel"
        has_header zlib.h || echo "zlib1g-dev:zlib-devel"
        ;;
    sanitizers) has_sanitizers || echo "gcc:libasan libubsan libtsan" ;;
    clang-format | clang-tidy) has "$1" || echo "$1:clang-tools-extra" ;;
    fuzzer) has_fuzzer || echo "clang libclang-rt-dev:clang compiler-rt" ;;
    shellcheck) has shellcheck || echo "shellcheck:ShellCheck" ;;
    abidiff) has abidiff || echo "abigail-tools:libabigail" ;;
    bubblewrap) has bwrap || echo "bubblewrap:bubblewrap" ;;
    aarch64)
        has_aarch64_compiler ||
            echo "gcc-aarch64-linux-gnu libc6-dev-arm64-cross:gcc-aarch64-linux-gnu"
        ;;
    qemu) has qemu-aarch64 || echo "qemu-user:qemu-user" ;;
    pip) python3 -c 'import pip' 2>/dev/null || echo "python3-pip:python3-pip" ;;
    venv) python3 -c 'import ensurepip, venv' 2>/dev/null || echo "python3-venv:python3" ;;
    *) has "$1" || echo "$1:$1" ;;
    esac
}

# Prints the packages that would meet the needs, for the first of apt and dnf that this system has.
missing_packages() {
    local need field=1
    if ! has apt-get && has dnf; then
        field=2
    fi
    for need; do
        packages_for "$need"
    done | cut -d: -f"$field" | tr ' ' '\n' | sort -u
}

# Never asks for a password: a script that someone has just cloned should not.
as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        has sudo && sudo -n "$@" 2>/dev/null
    fi
}

install_packages() {
    if has apt-get; then
        as_root apt-get update -qq || true # one broken repository need not stop us
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "$@"
    else
        has dnf && as_root dnf install -y -q "$@"
    fi
}

explain_missing() {
    echo "These packages are needed, and could not be installed: $*"
    if has apt-get; then
        echo "Run: sudo apt-get install $*"
    elif has dnf; then
        echo "Run: sudo dnf install $*   (some are in the CRB or EPEL repository)"
    else
        echo "Those are Debian's names for them."
    fi
    if [[ " $* " == *" cmake "* ]]; then
        echo "CMake must be 3.21 or later. Without root: pip install --user cmake"
    fi
}

# require NEED...: installs what is missing, or stops and names it.
require() {
    local packages
    mapfile -t packages < <(missing_packages "$@")
    ((${#packages[@]})) || return 0
    say "Installing ${packages[*]}"
    install_packages "${packages[@]}" || true
    hash -r
    mapfile -t packages < <(missing_packages "$@")
    ((${#packages[@]} == 0)) || die "$(explain_missing "${packages[@]}")"
}

# want NEED...: the same for an optional feature, so it only warns.
want() {
    (require "$@") || echo "Going on without them." >&2
}

# install_conda FOLDER PACKAGE...
install_conda() {
    local root=$1
    shift
    has micromamba || die "micromamba is needed to install $*" \
        "Install it, as mamba's documentation describes, and put it on PATH."
    micromamba create --quiet --yes --prefix "$root" --override-channels -c conda-forge "$@"
}

# install_wheels FOLDER PACKAGE...: the folder becomes a site-packages.
install_wheels() {
    local root=$1
    shift
    require pip
    PIP_ROOT_USER_ACTION=ignore \
        python3 -m pip install --quiet --disable-pip-version-check --no-cache-dir --no-compile \
        --no-deps --only-binary :all: --target "$root" "$@"
}

# use_venv NAME PIP_ARGUMENT...: installs into a cached Python environment, and sets `venv` to it.
use_venv() {
    venv=$(cache_folder)/$1
    require venv
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# build_cpu_wheel FOLDER PIP_OPTION...: builds a wheel with no CUDA provider, and sets `wheel` to it.
build_cpu_wheel() {
    require pip
    rm -f "$1"/*.whl
    python3 -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$1" \
        -Cbuild-dir="$1/build" -Ccmake.define.CUBRIDGE_TOOLKITS= "${@:2}" .
    wheel=$(echo "$1"/*.whl)
}

# Installs `wheel` into `venv`, in place of any earlier one.
install_wheel() {
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --force-reinstall "$wheel"
}

# Runs the pytest of `venv`, and leaves nothing in the checkout.
run_pytest() {
    "$venv/bin/python" -B -m pytest -p no:cacheprovider -q -ra "$@"
}

# install_once ROOT INSTALLER ARGUMENT...: runs install_INSTALLER ROOT ARGUMENT... unless it has.
# A conda environment cannot be moved, so each is built in place and its recipe is written last.
# A folder with no recipe was interrupted, and one with another recipe is out of date.
install_once() {
    local root=$1 recipe=("${@:2}") lock
    mkdir -p "$(dirname "$root")"
    exec {lock}>"$root.lock"
    flock "$lock"
    if [[ ! -f $root/.recipe || $(<"$root/.recipe") != "${recipe[*]}" ]]; then
        say "Installing $root"
        rm -f "$root/.recipe"
        rm -rf "$root"
        "install_${recipe[0]}" "$root" "${recipe[@]:1}"
        echo "${recipe[*]}" >"$root/.recipe"
    fi
    exec {lock}>&-
}

# Older sanitizer runtimes crash at start under the wider address randomisation of new kernels.
with_fixed_addresses() {
    if setarch -R true 2>/dev/null; then
        set -- setarch -R "$@"
    fi
    "$@"
}

# require_build_tools [NEED...]. The CUDA toolkit is optional, and is never installed from here.
require_build_tools() {
    if has_toolkit; then
        set -- "$@" c++ # nvcc needs it
    fi
    require compiler make cmake "$@"
    want profiles
    want reader # of OpenMM's files; without its zlib there is no cumd
    want model  # the reader of DeePMD-kit's
    want wheels # cuprobe's
}

# build PRESET [CMAKE_OPTION...]: into build/PRESET.
build() {
    say "Building in build/$1"
    cmake --preset "$@"
    cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

# Into build/matrix. The first use downloads the toolkits.
build_for_every_major() {
    local toolkits
    require_build_tools c++ cmocka profiles reader model wheels pip
    toolkits=$(tools/matrix/toolkits)
    build matrix -DCUBRIDGE_TOOLKITS="$toolkits" -DCUBRIDGE_OPENMM=all -DCUBRIDGE_REQUIRE_OPENMM=ON
}
