# Mini-DomainNet: 126 classes of DomainNet (Peng et al., 2019), as Dassl's lists select them.
source: real
targets: [clipart, painting, sketch]
counts: {real: 65609, clipart: 18703, painting: 31202, sketch: 24492}

settings:
  results:
    # The paper's authors ran these rivals themselves.
    table2: {variants: [I, IhatS, SelfReg, SagNet, L2D, ACVC]}
budgets:
  quick: {images_per_class: 20}
  standard: {images_per_class: 100, epochs: 10, seeds: [0]}
  paper:
    backbones: [resnet18, caffenet]
    epochs: 40
    seeds: [0, 1, 2]
    results:
      table2: &resnet18 {backbones: [resnet18]}
      figure5: *resnet18
      figure11: *resnet18

domains:
  # There is no validation list, so a seeded tenth of the training list validates.
  real: &listed
    layouts:
      lists: ["{domain}/", "splits_mini/{domain}_train.txt", "splits_mini/{domain}_test.txt"]
  clipart: *listed
  painting: *listed
  sketch: *listed

downloads:
  splits_mini.zip:
    url: https://drive.google.com/uc?id=15rrLDCrzyi6ZY-1vJar3u7plgLe4COL7
    holds: [splits_mini/*]
  real.zip:
    url: https://csr.bu.edu/ftp/visda/2019/multi-source/real.zip
    holds: [real/]
  clipart.zip:
    url: https://csr.bu.edu/ftp/visda/2019/multi-source/groundtruth/clipart.zip
    holds: [clipart/]
  painting.zip:
    url: https://csr.bu.edu/ftp/visda/2019/multi-source/groundtruth/painting.zip
    holds: [painting/]
  sketch.zip:
    url: https://csr.bu.edu/ftp/visda/2019/multi-source/sketch.zip
    holds: [sketch/]
