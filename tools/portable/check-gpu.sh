#!/bin/sh
# Runs `karst gpu`, the GPU tests and the GPU benchmarks, and writes what each prints into a folder.
# Usage: check-gpu.sh [FOLDER [BENCHMARK_PREFIX...]]. GTEST_FILTER chooses among the tests.
set -u
here=$(dirname "$(readlink -f "$0")")
results=${1:-karst-results}
if [ $# -gt 1 ]; then shift; else set -- gpu/ light/; fi
mkdir -p "$results" || exit
status=0

# record NAME COMMAND...: a failure does not stop the rest, since the machine may be hard to borrow again.
record() {
    file=$results/$1.txt
    shift
    printf '%s: ' "$file"
    if "$@" >"$file" 2>&1; then
        echo ok
    else
        echo FAILED
        status=1
    fi
}

record karst-gpu "$here/karst" gpu
for tests in "$here"/*_tests; do record "$(basename "$tests")" "$tests"; done
for prefix; do
    record "bench-$(echo "${prefix%/}" | tr / -)" "$here/karst-bench" --filter "$prefix"
done
grep -h 'without the validation layer' "$results"/*_tests.txt | sort -u
exit $status
