#!/usr/bin/env bash
# Runs the portable folder in a bare Debian root that has a Vulkan driver, and neither the loader nor the validation
# layer. The root is made the first time, from the mirror that apt uses here. Usage: portable_test.sh PORTABLE ROOT
set -euo pipefail
if ((EUID != 0)); then exec sudo "$0" "$@"; fi
portable=$1
bare=$(realpath -m "$2")
moved='/opt/some other place'

make_root() {
    local release mirror
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016  # apt fills in the field.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $release" | sort -u | sed -n 1p)
    if [[ -z $mirror ]]; then
        echo "portable_test: apt knows no mirror of Debian '$release'. Run apt-get update, on Debian" >&2
        exit 1
    fi
    rm -rf "$bare.partial"
    mkdir -p "$(dirname "$bare")"
    mmdebstrap --quiet --variant=minbase --include=mesa-vulkan-drivers "$release" "$bare.partial" "$mirror"
    # Mesa's package brings the loader with it, but NVIDIA's installer does not.
    chroot "$bare.partial" dpkg --purge --force-depends libvulkan1 >/dev/null 2>&1
    mv "$bare.partial" "$bare"
}

# inside [NAME=VALUE...] COMMAND...: runs with none of this machine's files, variables or network.
inside() {
    unshare --net --pid --fork --mount-proc --root="$bare" --wd=/tmp env -i PATH=/usr/bin:/bin HOME=/tmp "$@"
}

# refused TEXT COMMAND...: the command must fail, and say why.
refused() {
    local output
    if output=$(inside "${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
        echo "portable_test: '${*:2}' should fail with '$1', but gave: $output" >&2
        exit 1
    fi
}

if [[ ! -d $bare ]]; then make_root; fi
rm -rf "$bare$moved" "$bare/tmp/results" "$bare/tmp/room.png"
cp -r "$portable" "$bare$moved"

inside "$moved/karst" render room -o room.png --size 16x9 --samples 1 --device gpu
test -s "$bare/tmp/room.png"
refused 'libSDL2' DISPLAY=:0 "$moved/karst" view room
inside "$moved/karst-bench" --filter rays/build/hills 2>&1 | grep 'is skipped: libembree'
refused 'validation layer' CI=true "$moved/gpu_tests" --gtest_filter='*.TheSkyCanBeClear'

quick='*.TheSkyCanBeClear:*.ASealedRoomIsBlackUntilALampIsLit:*.HaveDocumentedEdgeCases:*.MakesTheSameMeshes'
inside GTEST_FILTER="$quick" "$moved/check-gpu.sh" results light/flicker/red-wall
grep 'without the validation layer' "$bare/tmp/results/gpu_tests.txt"
grep 'PASSED.* 3 tests' "$bare/tmp/results/gpu_tests.txt"
grep 'light/flicker/red-wall' "$bare/tmp/results/bench-light-flicker-red-wall.txt"
