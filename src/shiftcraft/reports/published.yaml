# The figures of "Crafting Distribution Shifts for Validation and Training in Single Source Domain
# Generalization" (Efthymiadis, Tolias and Chum, WACV 2025). Its ERM is `I w=1` here.
# Null: not given, or not legible in the text that these were taken from. A line marked "by the
# mean" had one misread digit, which the row's mean settles.
# After a change, raise the versions of the stages table and figure.

domains:
  pacs: [photo, art_painting, cartoon, sketch]
  digits: [mnist, svhn, mnist_m, syn, usps]
  mini_domainnet: [real, clipart, painting, sketch]
  nico: [autumn, dim, grass, outdoor, rock, water]
  camelyon17: [hospitals_1_3, hospital_4, hospital_5]

table1:
  - dataset: pacs
    source: photo
    backbone: caffenet
    columns: [art_painting, cartoon, sketch, accuracy]
    rows:
      I w=1: [54.30, 37.27, 38.80, 43.46]
      ISsob w=1: [58.35, 41.19, 55.71, 51.75]
      IS w=1: [58.47, 48.21, 67.00, 57.89]
      IS w=0.75: [59.10, 49.54, 68.41, 59.02]
      Ihat w=1: [63.10, 48.46, 62.91, 58.15]
      IhatBTE w=1: [63.38, 48.74, 65.83, 59.31]
      IhatS w=1: [63.23, 50.62, 67.66, 60.50]
      IhatS w=0.75: [63.62, 50.80, 68.50, 60.97]
      ISx2 w=0.75: [57.52, 44.79, 57.70, 53.34]

table2:
  - dataset: digits
    source: mnist
    backbone: lenet
    columns: [svhn, mnist_m, syn, usps, accuracy]
    rows:
      I w=1: [32.52, 54.92, 42.34, 78.21, 52.00]
      RandConv: [null, 87.89, 63.90, 84.39, 74.56]
      L2D: [62.86, 87.30, 63.72, 83.97, 74.46]  # by the mean
      MetaCNN: [66.50, 88.27, 70.66, 89.64, 78.76]
      MCL: [69.94, 78.34, 78.47, 88.54, 78.82]
      ProRandC: [69.67, 82.30, 79.77, 93.67, 81.35]  # by the mean
      CADA: [67.27, 78.66, 79.34, 96.96, 80.56]
      ABA 3l+RC: [56.87, 80.08, 73.40, 96.55, 76.72]
      IhatS w=0.75: [67.82, 84.28, 79.64, 98.68, 82.61]
  - dataset: mini_domainnet
    source: real
    backbone: resnet18
    columns: [clipart, painting, sketch, accuracy]
    rows:
      I w=1: [50.53, 53.86, 38.36, 47.58]
      SagNet: [49.63, 55.66, 45.82, 50.37]
      ACVC: [53.81, 56.93, 43.17, 51.27]
      SelfReg: [52.96, null, 48.25, 51.66]
      L2D: [54.95, null, 45.15, 51.83]
      IhatS w=0.75: [null, null, 57.51, 57.35]
  - dataset: pacs
    source: photo
    backbone: resnet18
    columns: [art_painting, cartoon, sketch, accuracy]
    rows:
      I w=1: [64.10, 23.60, 29.10, 38.90]
      SagNet: [69.80, 35.10, 40.70, 48.50]
      SelfReg: [67.72, 28.97, 33.71, 43.46]
      XDED: [71.40, 54.30, 51.50, 59.10]
      ITTA: [66.50, 52.20, 63.80, 60.80]
      MCL: [null, null, null, 59.60]
      ProRandC: [null, null, null, 62.89]
      CADA: [null, null, null, 56.65]
      ABA 5l: [null, null, null, 59.04]
      IhatS w=0.75: [null, null, null, 65.85]  # as read, its targets have another mean
  - dataset: pacs
    source: photo
    backbone: caffenet
    columns: [art_painting, cartoon, sketch, accuracy]
    rows:
      I w=1: [54.43, 42.74, 42.02, 46.39]
      L2D: [56.26, 51.04, 58.42, 55.24]
      MetaCNN: [54.05, 53.58, 63.88, 57.17]
      IhatS w=0.75: [63.62, 50.80, 68.50, 60.97]
  - dataset: camelyon17
    source: hospitals_1_3
    backbone: resnet50
    columns: [hospital_4, hospital_5, accuracy]
    rows:
      I w=1: [90.58, null, 86.42]
      AdvBNN: [87.30, null, 84.04]
      AugMix: [85.92, null, 85.39]
      AugMax: [79.61, null, 82.56]
      RandConv: [90.64, null, 87.70]
      ABA 5l+A: [91.85, null, 89.88]
      IS w=1: [92.20, null, 93.56]
      IhatS w=0.75: [92.88, 95.86, 94.37]

# Each column is a source.
table3:
  - dataset: pacs
    source: mean
    backbone: resnet18
    columns: [art_painting, cartoon, photo, sketch, accuracy]
    rows:
      I w=1: [68.80, 70.00, 38.90, 39.40, 54.30]
      JiGen: [67.70, 72.23, 41.70, 36.83, 54.60]
      ADA: [72.43, 71.97, 44.63, 45.73, 58.70]
      SelfReg: [72.59, 76.56, 43.46, 45.76, 59.59]
      SagNet: [73.20, 75.67, 48.53, 50.07, 61.90]
      GeoTexAug: [72.07, 78.70, 49.07, 59.97, 65.00]
      L2D: [76.91, 77.88, 52.29, 53.66, 65.18]
      XDED: [76.50, 77.20, 59.10, 53.10, 66.50]
      CADA: [76.33, 79.08, 61.59, 56.65, 68.41]
      ITTA: [74.60, 77.10, 60.80, 61.20, 68.40]
      ProRandC: [76.98, 78.54, 62.89, 57.11, 68.88]
      MCL: [77.13, 80.14, 62.55, 59.60, 69.86]
      ABA 3l: [75.34, 77.49, 58.86, 53.76, 66.36]
      IhatS w=0.75: [80.67, 76.53, 65.85, 58.41, 70.37]

table4:
  - dataset: pacs
    source: photo
    backbone: resnet18
    columns: [accuracy, method]
    rows:
      oracle: [66.19, IhatS w=0.75]
      standard: [51.75, ISx2 w=0.5]
      augmented: [65.85, IhatS w=0.75]
      gain: [14.10]
  - dataset: pacs
    source: photo
    backbone: vit_s
    columns: [accuracy, method]
    rows:
      oracle: [75.68, IhatS]
      standard: [68.70, 7 tie]
      augmented: [74.48, IhatS w=0.75]
      gain: [5.78]
  - dataset: mini_domainnet
    source: real
    backbone: resnet18
    columns: [accuracy, method]
    rows:
      oracle: [57.89, IhatS w=0.75]
      standard: [52.98, ISx2 w=0.75]
      augmented: [57.35, IhatS w=0.75]
      gain: [4.37]
  - dataset: mini_domainnet
    source: real
    backbone: caffenet
    columns: [accuracy, method]
    rows:
      oracle: [49.10, IhatS w=0.75]
      standard: [39.82, I w=1]
      augmented: [48.85, IhatS w=0.75]
      gain: [9.03]
  - dataset: nico
    source: mean
    backbone: resnet18_scratch
    columns: [accuracy, method]
    rows:
      oracle: [29.12, IhatS w=0.75]
      standard: [26.86, IS w=0.75]
      augmented: [29.12, IhatS w=0.75]
      gain: [2.26]
  - dataset: digits
    source: mnist
    backbone: lenet
    columns: [accuracy, method]
    rows:
      oracle: [83.83, IhatS w=0.5]
      standard: [72.51, ISsob w=1]
      augmented: [82.61, IhatS w=0.75]
      gain: [10.10]
  - dataset: camelyon17
    source: hospitals_1_3
    backbone: resnet50
    columns: [accuracy, method]
    rows:
      oracle: [94.47, IhatS w=1]
      standard: [78.73, I w=1]
      augmented: [93.56, IS w=1]
      gain: [14.83]

table5:
  - dataset: pacs
    source: photo
    backbone: resnet18
    columns: [standard, augmented, oracle, gain]
    rows:
      lr w=0.25: [58.0, 57.6, 61.0, -0.4]
      lr w=0.5: [58.0, 59.7, 61.3, 1.7]
      lr w=0.75: [56.7, 59.2, 61.3, 2.5]
      lambda w=0.25: [37.9, 56.1, 57.7, 18.3]
      lambda w=0.5: [35.8, 57.1, 59.4, 21.4]
      lambda w=0.75: [49.0, 57.5, 60.4, 8.5]
  - dataset: pacs
    source: photo
    backbone: vit_s
    columns: [standard, augmented, oracle, gain]
    rows:
      lr w=0.25: [null, 65.4, 65.9, 2.8]
      lr w=0.5: [67.4, 68.5, 69.4, 1.1]
      lr w=0.75: [69.4, 71.2, 71.5, 1.8]
      lambda w=0.25: [63.1, 64.9, 65.2, 1.8]
      lambda w=0.5: [68.0, 68.1, 68.9, 0.1]
      lambda w=0.75: [70.4, 70.6, 71.2, 0.2]
  - dataset: mini_domainnet
    source: real
    backbone: resnet18
    columns: [standard, augmented, oracle, gain]
    rows:
      lr w=0.25: [null, 51.6, 51.9, -0.2]
      lr w=0.5: [55.0, 55.0, 55.5, 0.1]
      lr w=0.75: [55.5, 55.3, 56.0, -0.2]
      lambda w=0.25: [47.3, 50.8, 51.0, 3.5]
      lambda w=0.5: [48.1, 53.9, 54.6, 5.8]
      lambda w=0.75: [50.1, 54.7, 54.9, 4.6]
  - dataset: mini_domainnet
    source: real
    backbone: caffenet
    columns: [standard, augmented, oracle, gain]
    rows:
      lr w=0.25: [45.3, 45.5, 45.9, 0.2]
      lr w=0.5: [46.9, 47.5, 48.3, 0.6]
      lr w=0.75: [null, 47.8, 48.1, 0.0]
      lambda w=0.25: [43.6, 44.9, 45.4, 1.3]
      lambda w=0.5: [45.9, 47.5, 47.9, 1.6]
      lambda w=0.75: [46.1, 48.0, 48.6, 1.9]
  - dataset: digits
    source: mnist
    backbone: lenet
    columns: [standard, augmented, oracle, gain]
    rows:
      lr w=0.25: [78.0, 78.8, 78.9, 0.8]
      lr w=0.5: [77.8, 78.8, 79.1, 0.9]
      lr w=0.75: [76.2, 78.6, 78.9, 2.4]
      lambda w=0.25: [75.4, 76.0, 76.8, 0.7]
      lambda w=0.5: [76.1, 76.3, 77.2, 0.2]
      lambda w=0.75: [76.4, 76.7, 77.6, 0.3]
  - dataset: nico
    source: mean
    backbone: resnet18_scratch
    columns: [standard, augmented, oracle, gain]
    rows:
      lr w=0.25: [23.4, 23.2, 23.6, -0.2]
      lr w=0.5: [25.8, 25.7, 26.2, -0.1]
      lr w=0.75: [26.1, 26.0, 26.6, -0.1]
      lambda w=0.25: [23.6, 23.7, 23.8, 0.1]
      lambda w=0.5: [26.0, 26.5, 26.7, 0.5]
      lambda w=0.75: [26.2, 26.8, 26.9, 0.6]
  - dataset: camelyon17
    source: hospitals_1_3
    backbone: resnet50
    columns: [standard, augmented, oracle, gain]
    rows:
      lr w=0.25: [92.0, 92.3, 92.4, 0.3]
      lr w=0.5: [93.3, 93.4, 93.9, 0.1]
      lr w=0.75: [93.8, 94.3, 94.5, 0.5]
      lambda w=0.25: [92.1, 92.2, 92.4, 0.1]
      lambda w=0.5: [93.7, 93.7, 93.9, 0.0]
      lambda w=0.75: [94.1, 94.1, 94.5, 0.0]
