# Settings for every dataset. `--config key=value` and `--configfile` override this file, which
# overrides those of the result (results.yaml), then the dataset, then the budget (budgets.yaml).
# Commented lines show the default.

# What plain `snakemake` and `dvc repro` build.
dataset: pacs
# Where <dataset>/ folders and archives are looked for, and downloads go. Never changed otherwise.
data_dir: data
# Where artifacts are kept. Allow 45 MB a ResNet-18 run, or see keep_weights.
store_dir: store

# smoke, quick, standard or paper.
# budget: quick

## The grid. The budget sets these.
# backbones: [resnet18]           # resnet18, resnet18_scratch, resnet50, vit_s, dinov2_s, alexnet,
#                                 # caffenet, lenet, or any timm name; V_A chooses among several
# variants: [I, IS, Ihat, IhatS]  # S adds BTEs; hat adds shifts, and two fold runs to each run;
#                                 # `all` adds S, ISsob, ISx2 and IhatBTE; docs/voting.md has
#                                 # the rules, such as SGGV and "Agr-Sum:image+edge"
# methods: {MixStyle: file.py}    # your own, which join the variants; see docs/methods.md, which
#                                 # also has SelfReg, SagNet, L2D, ACVC and RandConv
# lrs: [0.003, 0.01, 0.03]        # widen it when the table says that a rate is at its edge
# seeds: [0]                      # one seed's noise is about a point
# size: 96                        # pixels; the cost grows with its square
# epochs: 4
# search: grid                    # adaptive tries only promising rates, and goes past the grid's
#                                 # ends; it is the default for fit, model/ and report.html
# search_epochs: null             # fewer, for the runs that give V_A; the best rate may then differ

## The method. The defaults are the paper's.
# ws: [0, 0.25, 0.5, 0.75, 1]     # the image's weight against its BTE's; more cost no training
# lambdas: [1]                    # the weight of the BTEs' loss; several are tuned with the rate
# bte_share: 1                    # of a batch's images that get a BTE; less trains sooner
# bte_shares: [0, 0.125, 0.25, 0.375, 0.5, 0.75, 1]  # those that figure11 tries
# batch_size: 64                  # from each source
# flip: true                      # turn off where a mirror image has another label
# min_component: 0                # drop edges of fewer pixels
# skip_groups: []                 # shifts that would change the label, such as [color]
# shift_groups: {glare: file.py}  # your own, after the ten
# folds: 2                        # more folds train on more groups each, for one more run each
# weights: {resnet18: file}       # start from a local file instead of Hugging Face

## What `several_sources` in budgets.yaml changes. These are the defaults for one source.
# shape_view: bte                 # what `shape` means in a rule's views: edge, bte or sketch
# optimiser: sgd                  # with momentum and a falling rate; adam has a constant one
# weight_decay: 0
# freeze_norm: false              # keep a pretrained backbone's batch-norm statistics
# epoch_steps: null               # an epoch's length; by default, one pass over the images
# keep_epoch: last                # or the best by V_S (standard) or V_A (augmented)
# crop: true                      # a random crop of each training image, and not its centre

## The data.
# source: null                    # another domain than the dataset's own; several, or all, in turn
# targets: null                   # some of the other domains, such as those that you have
# leave_one_out: false            # train on all domains but one, for each domain or each target
# compare: [pacs, mini_domainnet, nico, digits, camelyon17]  # the datasets of results/all/
# check_counts: true              # refuse a domain with more or fewer images than are published
# data_seed: 0                    # seeds the shifted copies, and the split if none is given
# validation_share: 0.1           # of each class, if no split is given
# test_share: 0                   # above 0, cut every domain anew, and test on this share only
# images_per_class: null          # use only this many, for a trial
# skip_unreadable: false          # leave broken images out instead of stopping
# datasets:                       # your own, or changes to those in datasets/
#   mine: {source: photos, targets: [sketches], paths: {photos: a/folder, sketches: b.zip}}
#                                 # here, a list as the source is trained on together

## The machine.
# device: auto                    # cpu or cuda
# precision: auto                 # bfloat16 where the hardware has it, else float32
# threads: null                   # per run; set it to get the same bits from different --cores
# jobs_per_gpu: 1                 # raise it when small runs leave a card idle
# keep_weights: all               # final drops the fold models once they are scored
# checkpoint_seconds: 60          # the most work that a kill loses, beside the current epoch
