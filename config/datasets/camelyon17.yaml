# Camelyon17 (Bandi et al., 2019; CC0), as WILDS cuts it into patches.
source: hospitals_1_3
targets: [hospital_4, hospital_5]
classes: [normal, tumour]
counts: {hospitals_1_3: 335996, hospital_4: 34904, hospital_5: 85054}

budgets:
  quick: {images_per_class: 750}
  standard: {images_per_class: 10000, epochs: 5, seeds: [0]}
  paper:
    backbones: [resnet50]
    epochs: 10
    lrs: [0.00001, 0.0000422, 0.000178, 0.00075, 0.00316, 0.0133, 0.0562, 0.237, 1]
    seeds: [0, 1, 2]
    results:
      table2: {variants: [I, IS, IhatS]}

# A hospital's number is not its center's plus one.
domains:
  hospitals_1_3:
    layouts: {wilds: [metadata.csv], parquet: [train-*.parquet, validation-*.parquet]}
    centers: [0, 3, 4]
  hospital_4:
    layouts: {wilds: [metadata.csv], parquet: [validation-*.parquet]}
    centers: [1]
  hospital_5:
    layouts: {wilds: [metadata.csv], parquet: [test-*.parquet]}
    centers: [2]

# If this host fails, the Parquet files of wltjr1007/Camelyon17-WILDS on Hugging Face serve too.
downloads:
  camelyon17_v1.0.tar.gz:
    url: https://worksheets.codalab.org/rest/bundles/0xe45e15f39fb54e9d9e919556af67aabe/contents/blob/
    holds: [metadata.csv]
