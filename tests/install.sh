#!/usr/bin/env bash
# Installs the last commit from a packaged crate and from a git URL, and runs each in an empty folder.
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

for origin in from-crate from-git; do
    mkdir "$scratch/$origin/empty"
    cd "$scratch/$origin/empty"
    ../bin/coulee init transfer
    for backend in cpu gpu; do
        ../bin/coulee run transfer.toml --backend $backend --out $backend --set run.duration=0.1
        test -s $backend/report.html
    done
done
echo "both installations run"
