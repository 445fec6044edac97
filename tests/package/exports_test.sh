#!/usr/bin/env bash
# Checks that the C library exports the functions of its header, and nothing else. Usage: exports_test.sh NM LIBRARY
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
declared=$(sed -n 's/^KARST_API .* \(karst_[a-z_]*\)(.*/\1/p' "$root/include/karst/c/karst.h" | sort)
exported=$("$1" --dynamic --defined-only "$2" | awk '{ print $NF }' | sort)
grep -qx karst_world_create <<<"$declared"
diff <(echo "$declared") <(echo "$exported")
