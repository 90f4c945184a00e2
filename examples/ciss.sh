#!/bin/sh
# Loads NHTSA's Crash Investigation Sampling System: US crashes with investigators' narratives.
# Usage: examples/ciss.sh DATA, where the folder DATA holds ciss/crashes.csv
set -eu
roadrisk load "${1:?give the data folder}/ciss/crashes.csv" --dataset ciss \
    --roles "$(dirname "$0")/ciss.yaml"
