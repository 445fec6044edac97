#!/usr/bin/env bash
# The builds that take too long for CI. None is optimised, and warnings are errors.
# Usage: matrix.sh FOLDER
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
folder=$1
export CCACHE_BASEDIR=/ CCACHE_NOHASHDIR=1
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

try clang -DCMAKE_CXX_COMPILER=clang++-19
for part in SANDBOX AUDIO PHYSICS GPU SCRIPT FORMATS; do try parts "-DKARST_$part=OFF"; done
"$root/tools/consumer.sh" add_subdirectory "$folder/subdirectory" "${common[@]}"
"$root/tools/consumer.sh" FetchContent "$folder/fetched" "${common[@]}" "-DKARST_URL=file://$root" \
    "-DKARST_TAG=$(git -C "$root" rev-parse HEAD)"
echo "matrix: all built"
