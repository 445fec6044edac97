#!/usr/bin/env bash
# Runs the commands of docs/gallery.md, and keeps the pictures as JPEG. It needs ImageMagick.
# Usage: gallery.sh KARST FOLDER
set -euo pipefail
page=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/docs/gallery.md
PATH=$(dirname "$(realpath "$1")"):$PATH
pictures=$(realpath "$2")
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
grep '^karst render' "$page" | bash -ex
for picture in *.png; do convert "$picture" -quality 88 -strip "$pictures/gallery-${picture%.png}.jpg"; done
