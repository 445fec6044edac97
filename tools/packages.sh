# shellcheck shell=bash disable=SC2034
# The Debian packages that ./dev needs, and how it gets them.

build_packages=(g++ cmake ninja-build pkg-config libglm-dev libfmt-dev libexpected-dev libhwy-dev libstb-dev
    libtinyexr-dev zlib1g-dev libzstd-dev libsqlite3-dev libcli11-dev liblua5.4-dev libvulkan-dev glslc
    spirv-tools libmeshoptimizer-dev nlohmann-json3-dev libsdl2-dev libimgui-dev fonts-dejavu-core libbullet-dev libopenal-dev
    libsndfile1-dev libgif-dev libspng-dev libunistring-dev libdraco-dev libwebp-dev libasio-dev libssl-dev
    libzip-dev libdeflate-dev liblz4-dev libxxhash-dev)
test_packages=(libgtest-dev libtinygltf-dev mesa-vulkan-drivers vulkan-validationlayers xvfb xdotool imagemagick
    libgles-dev libegl-mesa0 libgl1-mesa-dri python3 strace)
bench_packages=(libembree-dev libopenvdb-dev libboost-dev libtbb-dev librecast-dev)
lint_packages=(clang-19 clang-format-19 clang-tidy-19 libclang-19-dev llvm-19-dev shellcheck python3-flake8 python3-mypy)
fuzz_packages=(clang-19 libclang-rt-19-dev)

# patient_apt ARGS...: runs apt-get, and waits while another program holds one of its locks. Its own
# DPkg::Lock::Timeout does not cover those on the package lists and the downloads.
patient_apt() {
    local errors told='' as_root=()
    if ((EUID != 0)); then as_root=(sudo); fi
    until errors=$("${as_root[@]}" env LC_ALL=C DEBIAN_FRONTEND=noninteractive apt-get "$@" 2>&1 >/dev/null); do
        if [[ $errors != *'Could not get lock'* ]]; then
            echo "$errors" >&2
            return 1
        fi
        if [[ -z $told ]]; then echo "dev: waiting for another program that is using apt" >&2; fi
        told=yes
        sleep 1
    done
}

# need PACKAGE...: installs those that are missing. Where there is no apt, it lists them and goes on.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "dev: there is no apt here. Install your system's versions of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then return; fi
    echo "dev: installing ${missing[*]}" >&2
    # One unreachable source should not stop packages that the others have.
    patient_apt update -qq || true
    if ! patient_apt install -y -qq --no-install-recommends "${missing[@]}"; then
        echo "dev: could not install them. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
}
