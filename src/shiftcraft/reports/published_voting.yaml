# The figures of "Shape Guided Gradient Voting for Domain Generalization" (Xu, Wang and Chen), all
# with AlexNet. A row has each domain, their mean, and in Table 4 the millions of weights updated.
# After a change, raise the version of the stage table.

domains:
  pacs: [art_painting, cartoon, photo, sketch]
  vlcs: [caltech, labelme, sun, voc]
  office_home: [art, clipart, product, real_world]

voting_table1:
  pacs:
    Agr-Sum: &agr_sum [63.49, 64.88, 85.33, 58.87, 68.14]
    Deep-All: &deep_all [60.22, 62.84, 84.73, 59.06, 66.71]
    Agr-Sum:image+edge: [64.85, 63.82, 84.34, 58.61, 67.91]
    Deep-All:image+edge: [61.46, 63.33, 83.95, 64.35, 68.27]
    SGGV:image+edge: &edge [63.71, 65.37, 85.33, 63.84, 69.56]
    Agr-Sum:image+sketch: &agr_sum_sketch [62.88, 66.48, 86.08, 66.36, 70.45]
    Deep-All:image+sketch: &deep_all_sketch [60.39, 63.88, 84.40, 68.49, 69.29]
    SGGV:image+sketch: &sketch [64.00, 66.16, 86.62, 67.81, 71.15]
    Agr-Sum:image+jitter: [66.05, 64.48, 85.72, 60.82, 69.27]
    Deep-All:image+jitter: [64.83, 62.50, 85.51, 66.03, 69.72]
    SGGV:image+jitter: &jitter [68.12, 65.48, 87.13, 63.35, 71.02]
    Agr-Sum:image+sketch+jitter: [65.68, 66.16, 86.02, 67.58, 71.36]
    Deep-All:image+sketch+jitter: [64.29, 64.43, 85.90, 72.16, 71.70]
    SGGV:image+sketch+jitter: &sggv [69.00, 66.50, 87.43, 70.42, 73.34]

voting_table2:
  pacs:
    Agr-Sum: *agr_sum
    SGGV:image: [62.46, 63.58, 85.66, 61.06, 68.19]

# The paper calls these rows "w/o shape" and "w shape"; the variants are our reading.
voting_table3:
  pacs:
    SGGV:image: [66.06, 65.64, 66.78, 69.38, 66.97]
    SGGV:image+sketch+jitter: [79.03, 77.69, 79.41, 84.35, 80.12]

voting_table4:
  pacs:
    SGGV-5:image+edge: [64.37, 65.35, 85.29, 62.53, 69.39, 12, 16]
    SGGV-4:image+edge: [63.71, 65.37, 85.33, 63.84, 69.56, 37, 41]
    SGGV-3:image+edge: [63.10, 64.84, 85.60, 64.41, 69.49, 57, 57]

voting_table5:
  pacs:
    Agr-Sum:image+sketch:unpaired: [62.12, 65.61, 84.28, 66.09, 69.53]
    Deep-All:image+sketch:unpaired: [61.02, 64.33, 84.85, 68.64, 69.71]
    Agr-Sum:image+sketch: *agr_sum_sketch
    Deep-All:image+sketch: *deep_all_sketch
    SGGV-5:image+sketch: &strict_sketch [65.32, 66.57, 86.86, 67.38, 71.53]

voting_table6:
  pacs:
    SGGV-5:image+edge: [64.37, 65.35, 85.29, 62.53, 69.39]
    SGGV-4:image+edge: *edge
    SGGV-5:image+sketch: *strict_sketch
    SGGV-4:image+sketch: *sketch
    # As printed; the four figures' mean is 70.80.
    SGGV-5:image+jitter: [67.75, 65.65, 86.96, 62.82, 70.90]
    SGGV-4:image+jitter: *jitter
    SGGV-7:image+sketch+jitter: [69.07, 66.52, 87.19, 69.61, 73.10]
    SGGV-6:image+sketch+jitter: *sggv

voting_table7:
  pacs:
    SGGV:image+sketch+jitter: *sggv
    Deep-All: *deep_all
    Agr-Sum: *agr_sum
    Agr-Rand: [61.93, 64.39, 84.88, 56.86, 67.02]
    PCGrad: [61.22, 62.10, 84.76, 59.35, 66.86]
    IRM: [54.59, 57.72, 86.30, 53.86, 63.12]
    MLDG: [55.88, 57.99, 86.63, 55.18, 63.92]
    Mixup: [55.88, 58.08, 84.55, 50.81, 62.33]
    GroupDRO: [54.96, 58.36, 86.63, 53.21, 63.29]
  vlcs:
    SGGV:image+edge+jitter: [94.57, 57.49, 67.06, 67.40, 71.63]
    Deep-All: [93.22, 57.41, 64.44, 65.87, 70.24]
    Agr-Sum: [92.37, 57.56, 60.72, 62.78, 68.36]
    Agr-Rand: [91.66, 56.45, 61.45, 63.08, 68.16]
    PCGrad: [93.08, 56.47, 65.08, 66.21, 70.21]
    IRM: [93.29, 59.22, 64.16, 67.57, 71.06]
    MLDG: [93.18, 58.55, 64.11, 67.10, 70.74]
    Mixup: [92.54, 59.02, 64.98, 67.68, 71.06]
    GroupDRO: [92.44, 58.40, 64.11, 67.08, 70.51]
  office_home:
    SGGV:image+edge+jitter: [36.58, 37.43, 56.01, 60.00, 47.51]
    Deep-All: [32.86, 31.92, 52.65, 57.78, 43.80]
    Agr-Sum: [35.42, 32.97, 54.51, 59.53, 45.61]
    Agr-Rand: [35.71, 32.68, 53.73, 57.90, 45.01]
    PCGrad: [32.74, 31.71, 54.09, 57.65, 44.05]
    IRM: [33.07, 34.34, 52.16, 54.81, 43.59]
    MLDG: [33.73, 35.10, 54.85, 56.27, 44.99]
    Mixup: [35.69, 35.74, 55.20, 57.33, 45.99]
    GroupDRO: [33.25, 35.27, 54.28, 55.84, 44.66]
