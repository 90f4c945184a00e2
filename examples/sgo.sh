#!/bin/sh
# Loads NHTSA's Standing General Order reports of automated-vehicle crashes, with their revisions.
# Usage: examples/sgo.sh DATA, where the folder DATA holds sgo/ads_reports.csv
set -eu
roadrisk load "${1:?give the data folder}/sgo/ads_reports.csv" --dataset sgo \
    --roles "$(dirname "$0")/sgo.yaml"
