#!/usr/bin/env bash
# Installs a build, moves the result, and uses it from there. Usage: install_test.sh BUILD
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
# By component, which leaves the manifest of a real installation alone.
for part in library program; do cmake --install "$1" --prefix "$PWD/first" --component "$part" >/dev/null; done
mv first prefix
found=(-DCMAKE_PREFIX_PATH="$PWD/prefix" --no-warn-unused-cli)

prefix/bin/karst render room -o room.png --size 16x9 --samples 1
test -s room.png

# One component needs only its own libraries.
"$root/tools/consumer.sh" find_package server "${found[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_{Vulkan,GIF}=ON

"$root/tests/package/c_consumer_test.sh" "$PWD/prefix"

# With all of them, the game links.
cmake -S prefix/share/doc/libkarst-dev/examples -B examples -G Ninja "${found[@]}" -DCMAKE_UNITY_BUILD=ON
cmake --build examples --target crystal-caves
if cmake -S "$root/examples" -B lacking -G Ninja "${found[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_Vulkan=ON 2>error; then
    exit 1
fi
grep 'karst::gpu: it needs libvulkan-dev' error
