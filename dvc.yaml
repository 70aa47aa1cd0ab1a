# Snakemake holds the graph and decides what is missing, so every stage always asks it.
# The store is no stage's output: `shiftcraft share` tracks it, in bundles that never change.
vars:
  - config/config.yaml:dataset

stages:
  datasets:
    cmd:
      - snakemake --cores all results/${dataset}/datasets.json
      - shiftcraft share data
    always_changed: true
    params:
      - config/config.yaml:
    outs:
      - results/${dataset}/datasets.json:
          persist: true

  sweep:
    cmd:
      - snakemake --cores all results/${dataset}/candidates.csv
      - shiftcraft share
    always_changed: true
    deps:
      - results/${dataset}/datasets.json
    params:
      - config/config.yaml:
      - config/budgets.yaml:
    plots:
      - results/${dataset}/candidates.csv:
          persist: true
          template: scatter
          x: augmented
          y: oracle

  results:
    cmd:
      - snakemake --cores all results/${dataset}/report.html
      - shiftcraft share
    always_changed: true
    deps:
      - results/${dataset}/candidates.csv
    outs:
      - results/${dataset}/table4.csv:
          persist: true
      - results/${dataset}/table4.md:
          persist: true
      - results/${dataset}/table4.tex:
          persist: true
      - results/${dataset}/model:
          persist: true
      - results/${dataset}/report.html:
          persist: true
    metrics:
      - results/${dataset}/metrics.json:
          persist: true
