# VLCS (Fang, Xu and Rockmore, 2013): five classes, from four collections of photographs.
source: caltech
targets: [labelme, sun, voc]
classes: &classes [bird, car, chair, dog, person]
counts: {caltech: 1415, labelme: 2656, sun: 3282, voc: 3376}

settings:
  # The usual loaders bear truncated images. Here they are named and left out.
  skip_unreadable: true
  several_sources: {test_share: 0.2}
budgets:
  paper:
    several_sources: {backbones: [alexnet]}

# `folders` is DomainBed's copy, and `numbered` JigenDG's and Dassl's.
domains:
  caltech: &collection
    layouts:
      numbered: [CALTECH/train/, CALTECH/crossval/, CALTECH/test/]
      folders: [Caltech101/]
    parts: [train, val, test]
    numbered: *classes
    by_hand: >-
      Fetch https://drive.google.com/uc?id=1skwblH1_okBwxWxmRsp9_qi15hyPpxg8 in a browser, and put
      the archive in that folder.
  labelme:
    <<: *collection
    layouts: {numbered: [LABELME/train/, LABELME/crossval/, LABELME/test/], folders: [LabelMe/]}
  sun:
    <<: *collection
    layouts: {numbered: [SUN/train/, SUN/crossval/, SUN/test/], folders: [SUN09/]}
  voc:
    <<: *collection
    layouts: {numbered: [PASCAL/train/, PASCAL/crossval/, PASCAL/test/], folders: [VOC2007/]}

downloads:
  "*.tar.gz": {holds: ["*/"]}
  "*.zip": {holds: ["*/"]}
