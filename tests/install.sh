#!/usr/bin/env bash
# Installs the last commit with cargo, from a packaged crate and from a git URL, and with pip, from
# this folder, from a git URL and from a wheel. It runs each in an empty folder.
# It takes a release build for each, so .ci/run leaves it out.
set -euo pipefail
cd "$(dirname "$0")/.."
project=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$project/target}

cargo package --locked --no-verify --target-dir "$scratch"
tar -xzf "$scratch"/package/coulee-*.crate -C "$scratch"
cargo install --locked --path "$scratch"/coulee-* --root "$scratch/from-crate"
rm -r "$scratch"/coulee-* "$scratch/package"
cargo install --locked --git "file://$project" coulee --root "$scratch/from-git"


declare -A sources=([pip-folder]=$project [pip-git]=git+file://$project [pip-wheel]=coulee)
python3 -m pip wheel --quiet --no-deps --wheel-dir "$scratch/wheels" .
for origin in "${!sources[@]}"; do
    python3 -m venv "$scratch/$origin"
    "$scratch/$origin/bin/pip" install --quiet numpy
    wheels=()
    [[ $origin == pip-wheel ]] && wheels=(--no-index --find-links "$scratch/wheels")
    "$scratch/$origin/bin/pip" install --quiet "${wheels[@]}" "${sources[$origin]}"
    (cd "$scratch" && "$origin/bin/python" -c "import coulee")
done

for origin in from-crate from-git "${!sources[@]}"; do
    mkdir "$scratch/$origin/empty"
    cd "$scratch/$origin/empty"
    ../bin/coulee init transfer
    for backend in cpu gpu; do
        ../bin/coulee run transfer.toml --backend $backend --out $backend --set run.duration=0.1
        test -s $backend/report.html
    done
done
echo "every installation runs"
