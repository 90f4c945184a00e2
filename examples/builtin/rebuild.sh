#!/bin/sh
# Rebuild builtin's weights, in a store of its own. Usage: examples/builtin/rebuild.sh DATA
set -eu
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
export ROADRISK_DB="$scratch/roadrisk.db"

"$here/../ciss.sh" "$1"
roadrisk import-answers ciss "$1/ciss/answers.jsonl" --as teacher
roadrisk load "$here/everyday.jsonl" --dataset everyday --id id --text narrative
roadrisk import-answers everyday "$here/everyday.jsonl" --as teacher
roadrisk distill teacher --as student --out "$here/../../extractor/students/builtin.npz"
