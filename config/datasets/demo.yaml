# A demo that needs no download: from digits drawn in fonts to the 1,797 handwritten ones that
# scikit-learn ships (Alpaydin and Kaynak, 1998), and to drawn ones over photographs.
source: printed
targets: [handwritten, textured]
generator: demo
settings:
  budget: demo
  backbones: [lenet]
  size: 24
  flip: false
