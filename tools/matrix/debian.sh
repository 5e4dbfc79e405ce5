# shellcheck shell=bash
# Installers for tools/matrix/toolkits that take Debian's packages. They only unpack them, and
# leave the machine's own apt state alone.

debian_cuda_packages=(nvidia-cuda-toolkit nvidia-cuda-dev libcublas11 libcublaslt11 libcufft10
    libcudart11.0 libnvrtc11.2 libnvrtc-builtins11.8 libnvvm4 libcu++-dev libcub-dev libthrust-dev)
# nvcc 11.8 refuses any later GCC.
debian_gcc_packages=(g++-11 gcc-11 cpp-11 gcc-11-base libgcc-11-dev libstdc++-11-dev)
debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg

debian_mirror() {
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
        awk '!found && $1 ~ /^(bookworm|trixie|forky|sid|(old|un)?stable|testing)$/ {
                 print $2; found = 1 }'
}

# ask_debian deb|deb-src FOLDER SUITE ARCHITECTURE APT_ARGUMENT...: runs apt-get in the folder.
ask_debian() {
    local kind=$1 folder=$2 suite=$3 architecture=$4 mirror
    shift 4
    has apt-get || die "apt-get and dpkg-deb are needed to fetch from Debian: apt-get $*"
    mirror=${DEBIAN_MIRROR:-$(debian_mirror)}
    [[ $mirror && -f $debian_keyring ]] ||
        die "These packages come from Debian. On another system, install debian-archive-keyring and" \
            "set DEBIAN_MIRROR to the address of a Debian mirror."
    mkdir -p "$folder"/{parts,lists/partial,cache}
    echo "$kind [arch=$architecture signed-by=$debian_keyring] $mirror $suite main non-free" \
        >"$folder/sources.list"
    local apt=(apt-get -qq -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)"
        -o "Dir::Etc::SourceList=$folder/sources.list" -o "Dir::Etc::SourceParts=$folder/parts"
        -o "APT::Architecture=$architecture" -o Dir::State::status=/dev/null
        -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache")
    "${apt[@]}" update
    (cd "$folder" && "${apt[@]}" "$@")
}

# download_debs FOLDER SUITE ARCHITECTURE PACKAGE...
download_debs() {
    ask_debian deb "${@:1:3}" download "${@:4}"
}

# Consumes the folder. The static libraries are gigabytes, and only cudart's is ever linked.
unpack_debs() {
    local folder=$1 target=$2 package
    mkdir -p "$target"
    for package in "$folder"/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x -C "$target" --exclude='libcu[bfrs]*_static*.a' \
            --exclude='libnv*_static*.a' --exclude='libnpp*' --exclude=./usr/share
    done
    rm -r "$folder"
}

# Debian's nvcc wrapper and profile have /usr written into them, so this lays out NVIDIA's shape.
lay_out_toolkit() (
    cd "$1" || exit
    local usr=debian/usr
    local private=$usr/lib/nvidia-cuda-toolkit
    mkdir -p bin host nvvm/bin
    ln -s $usr/include include
    ln -s $usr/lib/x86_64-linux-gnu lib64
    find lib64/ -xtype l -delete
    mv $private/bin/{nvcc,crt} $usr/bin/{cudafe++,ptxas,fatbinary,nvlink,bin2c,cuobjdump,nvdisasm} bin
    mv $private/bin/cicc nvvm/bin
    mv $private/libdevice nvvm
    ln -s ../$usr/bin/gcc-11 host/gcc
    ln -s ../$usr/bin/g++-11 host/g++
    cat >bin/nvcc.profile <<'END'
TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/host:$(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
END
)

# install_debian ROOT SUITE: CUDA 11.8, for which conda-forge and PyPI have no nvcc.
install_debian() {
    local root=$1 suite=$2
    download_debs "$root/downloads" "$suite" amd64 \
        "${debian_cuda_packages[@]}" "${debian_gcc_packages[@]}"
    unpack_debs "$root/downloads" "$root/debian"
    lay_out_toolkit "$root"
    [[ $("$root/bin/nvcc" --version) == *"release 11.8,"* ]] ||
        die "Debian $suite's nvcc is not release 11.8."
}

# install_debian_arm64 ROOT SUITE PACKAGE...
install_debian_arm64() {
    download_debs "$1/downloads" "$2" arm64 "${@:3}"
    unpack_debs "$1/downloads" "$1"
}
