# shellcheck shell=bash
# The libraries that tools/release links into libcubridge_model, as archives that need no newer glibc
# than its compiler has. The reader's version script hides their symbols, so they never meet another
# copy in the same process. No one source has them all in a form that a shared library can take.
source tools/matrix/debian.sh

# take_from_conda ROOT WORK PACKAGE...: HDF5 and libyaml. The licences are only in the downloads.
take_from_conda() {
    local root=$1 work=$2
    CONDA_PKGS_DIRS=$work/downloads install_conda "$work/conda" --no-deps "${@:3}"
    cp -r "$work/conda/include" "$root"
    cp "$work"/conda/lib/lib{hdf5,yaml}.a "$root/lib"
    cp "$(find "$work/downloads" -path '*/hdf5-static-*/licenses/COPYING')" "$root/notices/LICENSE.hdf5"
    cp "$(find "$work/downloads" -path '*/yaml-*/licenses/License')" "$root/notices/LICENSE.libyaml"
}

# take_from_debian ROOT WORK SUITE: protobuf-c, and libaec for HDF5's filter szip.
take_from_debian() {
    local root=$1 work=$2 name
    download_debs "$work/debs" "$3" "$(dpkg --print-architecture)" libprotobuf-c-dev libaec-dev
    for name in libprotobuf-c libaec; do
        dpkg-deb --extract "$work/debs/$name"-dev_*.deb "$work/debian"
        cp "$work/debian/usr/share/doc/$name-dev/copyright" "$root/notices/LICENSE.$name"
    done
    cp -r "$work/debian/usr/include/protobuf-c" "$root/include"
    cp "$work"/debian/usr/lib/*/lib{protobuf-c,sz,aec}.a "$root/lib"
}

# build_jansson ROOT WORK SUITE COMPILER: Debian's archive of it is not position-independent.
build_jansson() {
    local root=$1 work=$2/jansson
    ask_debian deb-src "$work" "$3" "$(dpkg --print-architecture)" source --download-only jansson
    mkdir "$work/source"
    tar -xf "$work"/jansson_*.orig.tar.gz -C "$work/source" --strip-components=1
    # CMake 4 refuses the old version that Jansson asks for.
    CMAKE_POLICY_VERSION_MINIMUM=3.5 cmake -S "$work/source" -B "$work/build" --log-level=WARNING \
        -DCMAKE_C_COMPILER="$4" -DCMAKE_BUILD_TYPE=Release -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
        -DCMAKE_INSTALL_PREFIX="$root" -DJANSSON_{BUILD_DOCS,EXAMPLES}=OFF -DJANSSON_WITHOUT_TESTS=ON
    cmake --build "$work/build" --target install
    cp "$work/source/LICENSE" "$root/notices/LICENSE.jansson"
}

# install_model_archives ROOT COMPILER SUITE CONDA_PACKAGE...: fills ROOT/{include,lib,notices}.
install_model_archives() {
    local root=$1 work=$1/work
    mkdir -p "$root"/{lib,notices} "$work"
    take_from_conda "$root" "$work" "${@:4}"
    take_from_debian "$root" "$work" "$3"
    build_jansson "$root" "$work" "$3" "$2"
    rm -rf "$work"
}
