#!/usr/bin/env bash
# Runs ./dev's installer against a stand-in for apt-get, whose locks are taken for the first call of each kind.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

cat >"$folder/apt-get" <<'SCRIPT'
#!/bin/sh
calls=$(dirname "$0")/calls
echo "$1" >>"$calls"
if [ "$(grep -c "$1" "$calls")" = 1 ]; then
    echo "E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 1 (apt-get)" >&2
    exit 100
fi
case $* in *no-such-package*) echo "E: Unable to locate package" >&2; exit 100 ;; esac
SCRIPT
printf '#!/bin/sh\nexec "$@"\n' >"$folder/sudo"
chmod +x "$folder/apt-get" "$folder/sudo"
PATH=$folder:$PATH
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/../../tools/packages.sh"

need karst-made-up-package
[[ $(xargs <"$folder/calls") == 'update update install install' ]]
# Any other failure still ends it.
if (need no-such-package) 2>"$folder/errors"; then exit 1; fi
grep -q 'Unable to locate' "$folder/errors"
