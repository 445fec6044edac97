#!/usr/bin/env bash
# Builds and runs a project outside the tree, whose CMake lines are those of docs/embedding.md.
# Usage: consumer.sh find_package|add_subdirectory|FetchContent FOLDER [CMAKE_ARGS]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
way=$1 folder=$2
shift 2

mkdir -p "$folder"
cp "$root/examples/server.cpp" "$folder/main.cpp"
if [[ $way == add_subdirectory ]]; then ln -sfn "$root" "$folder/karst"; fi
{
    printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(game CXX)' 'add_executable(game main.cpp)'
    awk -v RS='```' -v way="$way" '/^cmake\n/ && index($0, way) { print substr($0, 7); exit }' "$root/docs/embedding.md"
} >"$folder/CMakeLists.txt"
cmake -S "$folder" -B "$folder/build" -G Ninja --log-level=NOTICE "$@"
cmake --build "$folder/build" --target game -j "$(getconf _NPROCESSORS_ONLN)"
rm -f "$folder/world.karst"
"$folder/build/game" "$folder/world.karst"

# A server must not need a graphics or sound library.
if ldd "$folder/build/game" | grep -Ei 'vulkan|libgl|sdl|openal|x11'; then exit 1; fi
