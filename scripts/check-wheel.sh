#!/bin/sh
# Install the package outside the checkout, and run the main job with it.
# usage: check-wheel.sh PYTHON [REQUIREMENT]    The requirement defaults to a wheel built here.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
uv=$root/.venv/bin/uv
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset ROADRISK_DB ROADRISK_BROKER

if [ $# -lt 2 ]; then
    # Built from a source distribution, so that nothing stale in the checkout can get in.
    "$uv" build -q -p "$1" -o dist "$root"
    set -- "$1" dist/*.whl
fi
"$uv" venv -q -p "$1" venv
"$uv" pip install -q -p venv -c "$root/constraints.txt" "$2"

site=$(echo venv/lib/python*/site-packages)
git -C "$root" ls-files extractor featurestore migrations modeling roadrisk |
    sed 's|^migrations/|featurestore/migrations/|' |
    while read -r file; do
        [ -f "$site/$file" ] || { echo "The package lacks $file" >&2; exit 1; }
    done

PATH=$work/venv/bin:$PATH
roadrisk migrate
python -m roadrisk.sample crashes.csv 1000
roadrisk run crashes.csv --ignore duration_minutes --model builtin --out out
roadrisk predict crashes --text "A car ran off the road at high speed, hit a tree and rolled over."
grep -q "made up" out/report.html
