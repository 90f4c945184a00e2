#!/bin/sh
# Loads the Taiwan Freeway Bureau's incident messages, in Traditional Chinese, with durations.
# Usage: examples/taiwan.sh DATA, where the folder DATA holds taiwan/freeway_2023.xlsx
set -eu
roadrisk load "${1:?give the data folder}/taiwan/freeway_2023.xlsx" --dataset taiwan \
    --roles "$(dirname "$0")/taiwan.yaml"
