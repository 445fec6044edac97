#!/usr/bin/env bash
# Builds the shaders with conda-forge's glslc and spirv-opt, and runs the GPU tests under its validation layer, on
# Debian's lavapipe and on its own. KARST_VULKAN_TOOLS names a conda environment to use, or to make.
# Usage: current_vulkan.sh BUILD [CTEST_ARGS]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "$1")
shift
conda=$(realpath -m "${KARST_VULKAN_TOOLS:-$build/conda}")
cores=$(getconf _NPROCESSORS_ONLN)

if [[ ! -x $conda/bin/glslc ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "matrix: SKIPPED the current Vulkan tools, because micromamba is not installed"
        exit
    fi
    micromamba create -q -y -p "$conda" --override-channels -c conda-forge mesalib vulkan-validation-layers shaderc
fi

# The settings are those of .ci/run, so that ccache has all but the sources that hold shaders.
export CI=true CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
"$conda/bin/glslc" --version | sed -n '1s/^/glslc: /p'
cmake -S "$root" -B "$build" -G Ninja --log-level=NOTICE -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DKARST_STRICT=ON \
    -DKARST_BENCH=OFF -DVulkan_GLSLC_EXECUTABLE="$conda/bin/glslc" -DKARST_SPIRV_OPT="$conda/bin/spirv-opt" >/dev/null
cmake --build "$build" -j "$cores" --target gpu_test_programs | grep -v '^\[' || ((PIPESTATUS[0] == 0))

# The layer's manifest names its library without a folder, which would find Debian's. That library and the new
# lavapipe also need a newer libstdc++ than the tests would load. Conda's other libraries stay out of the way.
mkdir -p "$build/preferred"
ln -sf "$conda"/lib/{libVkLayer_khronos_validation.so,libstdc++.so.6,libgcc_s.so.1} "$build/preferred"
layer=("LD_LIBRARY_PATH=$build/preferred" "VK_LAYER_PATH=$conda/share/vulkan/explicit_layer.d"
    VK_LAYER_VALIDATE_SYNC=1 VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1)

# test_on PREFIX [CTEST_ARGS]: runs the tests on the lavapipe that is installed under the prefix.
test_on() {
    local manifests=("$1"/share/vulkan/icd.d/lvp_icd*.json) loaded
    local settings=("${layer[@]}" "VK_DRIVER_FILES=${manifests[0]}" "VK_ICD_FILENAMES=${manifests[0]}")
    # A run under the wrong layer or driver would pass too, so the dynamic linker is asked what a test loads.
    loaded=$(env "${settings[@]}" LD_DEBUG=libs "$build/tests/gpu_tests" --gtest_filter=GpuRays.HaveDocumentedEdgeCases 2>&1 |
        sed -n 's/.*calling init: \(.*\(libVkLayer_khronos\|libvulkan_lvp\).*\)/\1/p' | sort -u) || true
    echo "matrix: the tests load ${loaded//$'\n'/ and }"
    if [[ $loaded != *"$build/preferred/libVkLayer"* || $loaded != *"$1"/lib*libvulkan_lvp* ]]; then
        echo "matrix: those are not the layer of $conda and the driver of $1" >&2
        return 1
    fi
    env "${settings[@]}" ctest --test-dir "$build" --output-on-failure --no-tests=error -j "$cores" -R '^gpu' "${@:2}"
}

status=0
for prefix in /usr "$conda"; do test_on "$prefix" "$@" || status=1; done
exit $status
