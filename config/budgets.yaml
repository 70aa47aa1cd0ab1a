# How much is trained. Budgets differ in nothing but these settings, which a dataset's `budgets`
# adapt. `results` holds what one table or figure changes, on top of results.yaml, and
# `several_sources` what changes for a study that trains on several domains together.

# Checks the wiring; its accuracies mean nothing.
smoke:
  backbones: [resnet18]
  variants: [I, IS, Ihat, IhatS]
  size: 32
  epochs: 1
  lrs: [0.01]
  seeds: [0]
  images_per_class: 4
  check_counts: false
  bte_shares: [0, 0.5, 1]
  results:
    table5: &two_lambdas {lambdas: [0.5, 1]}
    figure7: *two_lambdas
    figure8: *two_lambdas
  # The second paper's way to train, as far as it does not depend on the budget.
  several_sources: &voting
    variants: [Deep-All, "Deep-All:image+shape+jitter", "Agr-Sum:image+shape+jitter", SGGV]
    shape_view: edge
    optimiser: adam
    weight_decay: 0.00005
    freeze_norm: true
    keep_epoch: augmented
    lrs: [0.0001]
    batch_size: 4

# For a CPU: 1/400 of the paper's compute a run.
quick:
  backbones: [resnet18]
  variants: [I, IS, Ihat, IhatS]
  size: 96
  epochs: 4
  lrs: [0.003, 0.01, 0.03]
  seeds: [0]
  several_sources: {<<: *voting, batch_size: 16, epoch_steps: 40}

# For one GPU: 1/10 of the paper's compute a run.
standard:
  backbones: [resnet18]
  variants: [I, IS, Ihat, IhatS]
  size: 224
  epochs: 30
  lrs: [0.0003, 0.001, 0.003, 0.01, 0.03]
  seeds: [0, 1, 2]
  several_sources:
    {<<: *voting, batch_size: 32, epoch_steps: 100, epochs: 10, lrs: [0.00001, 0.00003, 0.0001]}

# The paper's protocol.
paper:
  backbones: [resnet18]
  variants: all
  size: 224
  epochs: 300
  # 33 rates, log-spaced over 1e-5..1.
  lrs: [
    0.00001, 0.0000143, 0.0000205, 0.0000294, 0.0000422, 0.0000604, 0.0000866, 0.000124,
    0.000178, 0.000255, 0.000365, 0.000523, 0.00075, 0.00107, 0.00154, 0.00221, 0.00316,
    0.00453, 0.00649, 0.00931, 0.0133, 0.0191, 0.0274, 0.0392, 0.0562, 0.0806, 0.115, 0.165,
    0.237, 0.34, 0.487, 0.698, 1
  ]
  seeds: [0, 1, 2, 3, 4]
  results:
    table5: &seventeen_lambdas
      lambdas: [
        0, 0.0625, 0.125, 0.1875, 0.25, 0.3125, 0.375, 0.4375, 0.5,
        0.5625, 0.625, 0.6875, 0.75, 0.8125, 0.875, 0.9375, 1
      ]
    figure7: *seventeen_lambdas
    figure8:
      lambdas: [
        0.0625, 0.125, 0.1875, 0.25, 0.3125, 0.375, 0.4375, 0.5,
        0.5625, 0.625, 0.6875, 0.75, 0.8125, 0.875, 0.9375, 1
      ]
  several_sources:
    <<: *voting
    batch_size: 128
    epochs: 50
    epoch_steps: 20
    lrs: [0.00001]
    keep_epoch: standard
    crop: false
    flip: false

# What the demo dataset uses unless told otherwise.
demo:
  backbones: [lenet]
  variants: [I, IS, Ihat, IhatS]
  size: 24
  epochs: 8
  batch_size: 16
  lrs: [0.04, 0.08, 0.16]
  seeds: [0]
  flip: false
  validation_share: 0.25
