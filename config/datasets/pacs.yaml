# PACS (Li, Yang, Song and Hospedales, 2017), from photographs to the three other styles.
source: photo
targets: [art_painting, cartoon, sketch]
classes: [dog, elephant, giraffe, guitar, horse, house, person]
counts: {photo: 1670, art_painting: 2048, cartoon: 2344, sketch: 3929}

settings:
  # The second paper's split, 70/10/20.
  several_sources: {test_share: 0.2}
budgets:
  paper:
    several_sources: {backbones: [alexnet], shape_view: sketch}
    backbones: [resnet18, vit_s]
    results:
      table1: {backbones: [caffenet]}
      table2:
        backbones: [caffenet, resnet18]
        seeds: [
          0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
          15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
        ]
      table3: &resnet18 {backbones: [resnet18]}
      figure5: *resnet18
      figure6: *resnet18
      figure11: *resnet18
      figure12: *resnet18

# Fetched into <data_dir>/pacs/ when it holds no copy. The lists are the official split, as
# "Crafting Distribution Shifts" publishes it.
downloads:
  splits/art_painting_train.csv:
    url: https://raw.githubusercontent.com/NikosEfth/crafting-shifts/3998cc432fb26d05ea670d0495bf35019d5e1782/data/PACS/art_painting_train.csv
    sha256: 3c8fdfc03dd7a3f63e11b1626cb97c6941cd5c18552664c674f7a2efaddea696
  splits/art_painting_val.csv:
    url: https://raw.githubusercontent.com/NikosEfth/crafting-shifts/3998cc432fb26d05ea670d0495bf35019d5e1782/data/PACS/art_painting_val.csv
    sha256: f18d8f467a1953902007ee8b2f1c847506ab9dde8cd1c8a998df70b310705bd5
  splits/cartoon_train.csv:
    url: https://raw.githubusercontent.com/NikosEfth/crafting-shifts/3998cc432fb26d05ea670d0495bf35019d5e1782/data/PACS/cartoon_train.csv
    sha256: 12bec43ef2095439a71789829801217a14ac016bea9f497d40155b5b97a42c7b
  splits/cartoon_val.csv:
    url: https://raw.githubusercontent.com/NikosEfth/crafting-shifts/3998cc432fb26d05ea670d0495bf35019d5e1782/data/PACS/cartoon_val.csv
    sha256: 80f4adbe0fef62b130baa20dbebc9b311e36e3ded5458b7c9aeb5a3a41c822cc
  splits/photo_train.csv:
    url: https://raw.githubusercontent.com/NikosEfth/crafting-shifts/3998cc432fb26d05ea670d0495bf35019d5e1782/data/PACS/photo_train.csv
    sha256: a0285e00f6602fc11e0fa42f275038ea4f76f2ba4cc0cc2353f348f175672f05
  splits/photo_val.csv:
    url: https://raw.githubusercontent.com/NikosEfth/crafting-shifts/3998cc432fb26d05ea670d0495bf35019d5e1782/data/PACS/photo_val.csv
    sha256: a5a2231ae2d3790dbbd80141717cefda779eea9ca87c4ddd057d9e56fe7e6b95
  splits/sketch_train.csv:
    url: https://raw.githubusercontent.com/NikosEfth/crafting-shifts/3998cc432fb26d05ea670d0495bf35019d5e1782/data/PACS/sketch_train.csv
    sha256: c54b0aa19901cb7d462806081a06d26cb20108a7a5feaac4775ce46440c545b7
  splits/sketch_val.csv:
    url: https://raw.githubusercontent.com/NikosEfth/crafting-shifts/3998cc432fb26d05ea670d0495bf35019d5e1782/data/PACS/sketch_val.csv
    sha256: fd0266c1cb74570ea7e8040477deb0bb53ff8a4a59336c33dbc6d04682f38c24
  train-00000-of-00001.parquet:
    url: https://huggingface.co/datasets/flwrlabs/pacs/resolve/394113073258ead631f617d2e13bb377c0715c4b/data/train-00000-of-00001.parquet
    sha256: 4fc041ee92eec6043fe6e2859e8bdd138e5f958bc621afd153879812cbe65ff5
