#!/usr/bin/env bash
# Runs a scene once for each value of a key, a core for each run, and compares them on one page.
# Run it again after an interruption, and it goes on where each had got to.
#
#   parallel.sh hopper.toml materials.steel.friction 0.05 0.15 0.3
set -euo pipefail
usage="usage: $0 SCENE KEY VALUE..."
scene=${1:?$usage} key=${2:?$usage} values=("${3:?$usage}" "${@:4}")

# A run is given a minute for its checkpoint, and one that fails is reported with the rest.
status=0
parallel --termseq TERM,60000,KILL,25 --quote coulee run "$scene" --set "$key={}" --out "sweep/{}" \
    --backend cpu --threads 1 --resume --quiet ::: "${values[@]}" || status=$?
coulee report "${values[@]/#/sweep/}" --out sweep/report.html
exit $status
