#!/usr/bin/env bash
# Builds and checks the Python package. Debian 12 lacks nanobind, so Python and its tools come from conda-forge.
# Usage: python.sh tools   makes their environment, and prints its interpreter
#                  wheel   makes build/wheel/karst-*.whl
#                  stub    writes python/karst/_native.pyi again
#                  check   tests the wheel, and an install from git, each in a new environment
# The tests compare with build/karst, or with the program whose full path is in KARST_PROGRAM.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/build-python-tools
builders=(nanobind=2.12 scikit-build-core)
checkers=(numpy distributed mypy pytest)
CMAKE_BUILD_PARALLEL_LEVEL=$(getconf _NPROCESSORS_ONLN)
export CMAKE_BUILD_PARALLEL_LEVEL CXX=${CXX:-c++}
if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi

# environment FOLDER PACKAGE...: one that has these packages already is kept.
environment() {
    if [[ -f $1/packages && $(<"$1/packages") == "${*:2}" ]]; then return; fi
    if ! command -v micromamba >/dev/null; then
        echo "dev: the Python package's tools come from conda-forge, and micromamba is missing. Install it first." >&2
        exit 1
    fi
    rm -rf "$1"
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
    echo "${*:2}" >"$1/packages"
}

need_tools() {
    environment "$tools" python=3.12 python-build wheel auditwheel patchelf "${builders[@]}" "${checkers[@]}"
}

# add_notices WHEEL FOLDER: writes the wheel there, with the copyright notices of the libraries that it carries.
add_notices() {
    local unpacked=${1%.whl} package carried
    "$tools/bin/python" -I -m wheel unpack --dest "$unpacked" "$1" >/dev/null
    local info=("$unpacked"/*/*.dist-info)
    mapfile -t carried < <(grep -oP 'pkg:deb/[^/]+/\K[^@]+' "${info[0]}/sboms/auditwheel.cdx.json" | sed 's/%2B/+/g' | sort -u)
    # auditwheel lists neither the libraries that are only headers, nor bzip2, which Debian keeps in /lib.
    for package in "${carried[@]}" libbz2-1.0 libexpected-dev libglm-dev nlohmann-json3-dev; do
        cp "/usr/share/doc/$package/copyright" "${info[0]}/licenses/$package" ||
            echo "dev: the wheel lacks the notice of $package" >&2
    done
    cp "$tools"/lib/python3.12/site-packages/nanobind-*.dist-info/licenses/LICENSE "${info[0]}/licenses/nanobind"
    mkdir -p "$2"
    "$tools/bin/python" -I -m wheel pack --dest-dir "$2" "$unpacked"/* >/dev/null
}

wheel() {
    local folder=$root/build-wheel
    need_tools
    rm -rf "$folder/bare" "$folder/repaired" "$root/build/wheel"
    "$tools/bin/python" -I -m build --wheel --no-isolation \
        --outdir "$folder/bare" "-Cbuild-dir=$folder" "$root" | sed -u '/^\[[0-9]*\//d' >&2
    PATH=$tools/bin:$PATH "$tools/bin/python" -I -m auditwheel repair --wheel-dir "$folder/repaired" "$folder"/bare/*.whl
    add_notices "$folder"/repaired/*.whl "$root/build/wheel"
    ls "$root"/build/wheel/karst-*.whl
}

# check_install ENVIRONMENT PIP_ARGS: no check runs in the checkout, so each sees only what was installed.
check_install() {
    local python=$1/bin/python
    "$python" -I -m pip install --quiet --root-user-action ignore --no-index "${@:2}"
    mkdir "$1-work"
    cd "$1-work"
    cp -r "$root/python/tests" "$root/pyproject.toml" .
    "$python" -I -m pytest --quiet tests
    "$python" -I "$root/tools/doc_examples.py" python "$KARST_PROGRAM"
}

check() {
    if [[ -z ${KARST_PROGRAM:-} ]]; then "$root/dev" build; fi
    export KARST_PROGRAM=${KARST_PROGRAM:-$root/build/karst}
    # With these, and build folders of one name, the second build finds the first one's objects in ccache.
    export CCACHE_BASEDIR=/ CCACHE_NOHASHDIR=1 CMAKE_ARGS='-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DKARST_STRICT=ON'
    wheel
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    # The newest Python shows that the wheel's stable ABI holds.
    environment "$scratch/wheel" 'python>=3.13' pip "${checkers[@]}"
    check_install "$scratch/wheel" "$root"/build/wheel/karst-*.whl
    # This builds the last commit, for the oldest Python that the package allows.
    environment "$scratch/git" python=3.11 pip "${builders[@]}" "${checkers[@]}"
    check_install "$scratch/git" --no-build-isolation -Cbuild-dir=build-wheel \
        "git+file://$root@$(git -C "$root" rev-parse HEAD)"
}

case ${1:-} in
    tools)
        need_tools
        echo "$tools/bin/python"
        ;;
    wheel) wheel ;;
    stub)
        wheel
        "$tools/bin/python" -I -m nanobind.stubgen --import "$root/build-wheel/python" --module _native \
            --output-file "$root/python/karst/_native.pyi"
        ;;
    check) check ;;
    *)
        sed -n '3,6s/^# //p' "${BASH_SOURCE[0]}" >&2
        exit 2
        ;;
esac
