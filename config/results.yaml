# What a table or figure changes in any budget. Your own settings override these.
model: &adaptive {search: adaptive}
report: *adaptive
table1: {variants: all}
table2: {variants: [I, IhatS]}
table3: {variants: [I, IhatS], source: all}
table5: &five_lambdas {variants: [IS], lambdas: [0, 0.25, 0.5, 0.75, 1]}
figure5:
  variants: [I, IhatS, SelfReg, SagNet, L2D, ACVC, RandConv]
  ws: [0.75]
  compare: [pacs, mini_domainnet]
figure7: *five_lambdas
figure8: {variants: [IS, ISl2d], lambdas: [0.0625, 0.25, 0.5, 1], targets: [shape, texture]}

leave_one_out: &each_domain {leave_one_out: true, compare: [pacs, vlcs, office_home]}
# The second paper's. `shape` is the setting shape_view: edges, or sketches on PACS at `paper`.
voting_table1:
  <<: *each_domain
  variants: [
    Deep-All, Agr-Sum,
    "Deep-All:image+edge", "Agr-Sum:image+edge", "SGGV:image+edge",
    "Deep-All:image+shape", "Agr-Sum:image+shape", "SGGV:image+shape",
    "Deep-All:image+jitter", "Agr-Sum:image+jitter", "SGGV:image+jitter",
    "Deep-All:image+shape+jitter", "Agr-Sum:image+shape+jitter", SGGV
  ]
voting_table2: {<<: *each_domain, variants: [Agr-Sum, "SGGV:image"]}
voting_table3: {<<: *each_domain, variants: ["SGGV:image", SGGV]}
voting_table4:
  <<: *each_domain
  variants: ["SGGV-5:image+edge", "SGGV-4:image+edge", "SGGV-3:image+edge"]
voting_table5:
  <<: *each_domain
  variants: [
    "Deep-All:image+shape:unpaired", "Agr-Sum:image+shape:unpaired",
    "Deep-All:image+shape", "Agr-Sum:image+shape", "SGGV-5:image+shape"
  ]
voting_table6:
  <<: *each_domain
  variants: [
    "SGGV-5:image+edge", "SGGV-4:image+edge", "SGGV-5:image+shape", "SGGV-4:image+shape",
    "SGGV-5:image+jitter", "SGGV-4:image+jitter", SGGV-7, SGGV-6
  ]
voting_table7:
  <<: *each_domain
  variants: [SGGV, Deep-All, Agr-Sum, Agr-Rand, PCGrad, IRM, MLDG, Mixup, GroupDRO]
voting_figure2:
  <<: *each_domain
  variants: [Deep-All, "SGGV:image+edge", "SGGV:image+shape", "SGGV:image+jitter"]
