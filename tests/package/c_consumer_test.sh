#!/usr/bin/env bash
# Builds and runs the program of docs/c.md, in a project that has only C. Usage: c_consumer_test.sh PREFIX
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

# block LANGUAGE: the page's first block in it.
block() {
    awk -v RS='```' -v start="$1" 'index($0, start "\n") == 1 { print substr($0, length(start) + 2); exit }' "$root/docs/c.md"
}
block c >main.c
block cmake >CMakeLists.txt
cmake -S . -B build -G Ninja --log-level=NOTICE -DCMAKE_PREFIX_PATH="$1" -DCMAKE_C_FLAGS='-std=c99 -pedantic-errors -Wall -Werror'
cmake --build build
build/game | grep 'triangles'
test -s dug.karst
