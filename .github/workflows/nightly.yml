name: Nightly GPU matrix

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    strategy:
      fail-fast: false
      matrix:
        # The repository variable GPU_ARCHITECTURES lists those that have runners, as JSON.
        architecture: ${{ fromJSON(vars.GPU_ARCHITECTURES || '["sm90"]') }}
    steps:
      - uses: actions/checkout@v4
      - run: ctest/run bundle "$ARCHITECTURE"
        env:
          ARCHITECTURE: ${{ matrix.architecture }}
      - uses: actions/upload-artifact@v4
        with:
          name: bundle-${{ matrix.architecture }}
          path: build-${{ matrix.architecture }}/assay-bundle.tar.gz

  run:
    needs: bundle
    if: ${{ !cancelled() }}
    runs-on: [self-hosted, "${{ matrix.architecture }}"]
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        architecture: ${{ fromJSON(vars.GPU_ARCHITECTURES || '["sm90"]') }}
        shard: [0, 1]
    steps:
      - name: Clear what the last night left
        run: rm -rf assay-bundle results
      - uses: actions/download-artifact@v4
        with:
          name: bundle-${{ matrix.architecture }}
      - run: tar -xzf assay-bundle.tar.gz && ctest -S assay-bundle/dashboard.cmake -V
        env:
          ASSAY_SEED: ${{ github.run_number }}
          ASSAY_CASES: 2000000
          ASSAY_SHARDS: 2
          ASSAY_SHARD: ${{ matrix.shard }}
          ASSAY_RUNNER: ${{ runner.name }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.architecture }}-${{ matrix.shard }}
          path: results

  report:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: results
      - uses: actions/download-artifact@v4
        with:
          name: bundle-${{ fromJSON(vars.GPU_ARCHITECTURES || '["sm90"]')[0] }}
      - run: tar -xzf assay-bundle.tar.gz && assay-bundle/bin/assay report results --junit report.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report.*
