#!/usr/bin/env bash
# The checks that take too long for CI. Warnings are errors, and only the builds that run tests are optimised.
# Usage: matrix.sh FOLDER [STEP [ARGS]]. KARST_BARE_ROOT names a root for the portable step to use, or to make.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
folder=$1
steps=(clang sources parts consumers portable vulkan net python)
common=(-DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DKARST_STRICT=ON)

# try NAME [CMAKE_ARGS]
try() {
    echo "matrix: ${*:2}"
    cmake -S "$root" -B "$folder/$1" -G Ninja --log-level=NOTICE --fresh "${common[@]}" -DKARST_TESTS=OFF -DKARST_BENCH=OFF \
        "${@:2}" >/dev/null
    rm -f "$folder/$1/karst"
    cmake --build "$folder/$1" -j "$(getconf _NPROCESSORS_ONLN)" | grep -v '^\[' || ((PIPESTATUS[0] == 0))
    if [[ -e $folder/$1/karst ]]; then "$folder/$1/karst" --version; fi
}

# step NAME [ARGS]
step() (
    echo "matrix: step $1"
    if [[ $1 != portable && $1 != python ]]; then export CCACHE_BASEDIR=/ CCACHE_NOHASHDIR=1; fi
    case $1 in
        clang) try clang -DCMAKE_CXX_COMPILER=clang++-19 ;;
        sources) "$root/dev" lint --each ;;
        parts) for part in SANDBOX AUDIO NET PHYSICS GPU SCRIPT FORMATS; do try parts "-DKARST_$part=OFF"; done ;;
        consumers)
            "$root/tools/consumer.sh" add_subdirectory "$folder/subdirectory" "${common[@]}"
            "$root/tools/consumer.sh" FetchContent "$folder/fetched" "${common[@]}" "-DKARST_URL=file://$root" \
                "-DKARST_TAG=$(git -C "$root" rev-parse HEAD)"
            ;;
        portable)
            "$root/dev" portable
            "$root/tests/package/portable_test.sh" "$root/build/portable" "${KARST_BARE_ROOT:-$folder/bare-root}"
            ;;
        # Its folder is as deep as build/, which lets ccache share their objects.
        vulkan) "$root/tools/current_vulkan.sh" "$folder-vulkan" "${@:2}" ;;
        net)
            cmake -S "$root" -B "$folder/net" -G Ninja --log-level=NOTICE "${common[@]}" -DCMAKE_BUILD_TYPE=Release \
                -DKARST_TESTS=ON -DKARST_BENCH=OFF -DKARST_GPU=OFF -DKARST_AUDIO=OFF >/dev/null
            cmake --build "$folder/net" -j "$(getconf _NPROCESSORS_ONLN)" --target karst karst-bot >&2
            "$root/tests/net/long/long_runs.py" "$folder/net" "${@:2}"
            ;;
        python) "$root/tools/python.sh" check ;;
        *)
            echo "matrix: there is no step '$1'. The steps are: ${steps[*]}" >&2
            exit 2
            ;;
    esac
)

if (($# > 1)); then steps_to_run=("$2"); else steps_to_run=("${steps[@]}"); fi
for name in "${steps_to_run[@]}"; do step "$name" "${@:3}"; done
echo "matrix: done"
