# shellcheck shell=bash disable=SC2034
# The Debian packages that ./dev needs, and how it gets them.

build_packages=(g++ cmake ninja-build pkg-config libglm-dev libfmt-dev libexpected-dev libhwy-dev libstb-dev
    libtinyexr-dev zlib1g-dev libzstd-dev libsqlite3-dev libcli11-dev liblua5.4-dev libvulkan-dev glslc
    libmeshoptimizer-dev nlohmann-json3-dev libsdl2-dev libimgui-dev fonts-dejavu-core libbullet-dev libopenal-dev
    libsndfile1-dev libgif-dev libspng-dev)
test_packages=(libgtest-dev libtinygltf-dev mesa-vulkan-drivers vulkan-validationlayers xvfb xdotool imagemagick
    libgles-dev libegl-mesa0 libgl1-mesa-dri python3)
bench_packages=(libembree-dev libopenvdb-dev libboost-dev libtbb-dev)
lint_packages=(clang-19 clang-format-19 clang-tidy-19 libclang-19-dev llvm-19-dev shellcheck python3-flake8 python3-mypy)
fuzz_packages=(clang-19 libclang-rt-19-dev)

# need PACKAGE...: installs those that are missing. Where there is no apt, it lists them and goes on.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "dev: there is no apt here. Install your system's versions of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then return; fi
    echo "dev: installing ${missing[*]}" >&2
    if ((EUID != 0)); then as_root=(sudo); fi
    # One unreachable source should not stop packages that the others have.
    "${as_root[@]}" apt-get update -qq >&2 || true
    if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null; then
        echo "dev: could not install them. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
}
