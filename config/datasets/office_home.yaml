# Office-Home (Venkateswara, Eusebio, Chakraborty and Panchanathan, 2017): 65 everyday objects.
source: art
targets: [clipart, product, real_world]
counts: {art: 2427, clipart: 4365, product: 4439, real_world: 4357}

settings:
  several_sources: {test_share: 0.2}
budgets:
  paper:
    several_sources: {backbones: [alexnet]}

# Its authors' copy has `Real World`; others have Real_World, RealWorld or real_world.
domains:
  art: &style
    layouts: {folders: ["[Aa]rt/"]}
    by_hand: >-
      Fetch OfficeHomeDataset_10072016.zip from https://www.hemanthdv.org/officeHomeDataset.html,
      and put it in that folder.
  clipart: {<<: *style, layouts: {folders: ["[Cc]lipart/"]}}
  product: {<<: *style, layouts: {folders: ["[Pp]roduct/"]}}
  real_world: {<<: *style, layouts: {folders: ["[Rr]eal*[Ww]orld/"]}}

downloads:
  "*.zip": {holds: ["*/"]}
