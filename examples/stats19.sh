#!/bin/sh
# Loads the Department for Transport's STATS19 table of British injury crashes. It has no text.
# Usage: examples/stats19.sh DATA, where the folder DATA holds stats19/Accidents_2015.zip
set -eu
roadrisk load "${1:?give the data folder}/stats19/Accidents_2015.zip" --dataset stats19 \
    --roles "$(dirname "$0")/stats19.yaml"
