# Parity and the benchmark on Vulkan, Metal and DX12. Hosted runners have software or virtual
# adapters, so their timings show only that the benchmark runs.
name: portability

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  parity:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, api: vulkan }
          - { os: macos-latest, api: metal }
          - { os: windows-latest, api: dx12 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      COULEE_ADAPTER: ${{ matrix.api }}
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y mesa-vulkan-drivers
      - run: rustup update stable
      - run: cargo build --release --locked
      - run: target/release/coulee devices
      - run: target/release/coulee verify
      - run: target/release/coulee bench --backend gpu --out bench-gpu.json
      - run: target/release/coulee bench --backend cpu --out bench-cpu.json
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: bench-${{ matrix.api }}
          path: bench-*.json
