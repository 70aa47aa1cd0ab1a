# NICO++ (Zhang et al., 2023; non-commercial research use), each context the source in turn.
source: autumn
targets: [dim, grass, outdoor, rock, water]
# These sum to ten fewer than the dataset's stated total.
counts: {autumn: 9093, dim: 12489, grass: 20327, outdoor: 16681, rock: 11064, water: 19202}
count_slack: 10

settings:
  source: all
  backbones: [resnet18_scratch]
  # Its authors' loader bears truncated images. Here they are named and left out.
  skip_unreadable: true
budgets:
  quick: {images_per_class: 10, variants: &three [I, IS, IhatS]}
  standard: {images_per_class: 50, variants: *three, seeds: [0]}
  paper:
    variants: *three
    epochs: 700
    lrs: [0.00001, 0.0000422, 0.000178, 0.00075, 0.00316, 0.0133, 0.0562, 0.237, 1]
    seeds: [0, 1, 2]

domains:
  autumn: &context
    layouts:
      lists: ["{domain}/", "{domain}_train.txt", "{domain}_test.txt"]
      folders: ["{domain}/"]
    # No validation list is published, and a source is never tested on, so its test list serves.
    parts: [train, val]
    by_hand: >-
      Take DG_Benchmark from https://cloud.tsinghua.edu.cn/d/95c45052e2ca41b0ac2e/ or
      https://www.dropbox.com/sh/u2bq2xo8sbax4pr/AADbhZJAy0AAbap76cg_XkAfa?dl=0, and put its
      NICO_DG_Benchmark.zip and NICO_DG_Benchmark_annotation in that folder.
  dim: *context
  grass: *context
  outdoor: *context
  rock: *context
  water: *context

downloads:
  DG_Benchmark.zip:
    holds: [NICO_DG_Benchmark*.zip, "*_train.txt", "*_test.txt"]
  NICO_DG_Benchmark.zip:
    holds: ["*/"]
  NICO_DG_Benchmark_annotation.zip:
    holds: ["*_train.txt", "*_test.txt"]
