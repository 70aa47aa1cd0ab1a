# 16-class-ImageNet (Geirhos et al., 2018) and the cue-conflict stimuli (Geirhos et al., 2019).
# The lists and the stimuli are CC BY 4.0. `shape` and `texture` are the stimuli by either label.
source: imagenet
targets: [shape]
classes: [
  airplane, bear, bicycle, bird, boat, bottle, car, cat,
  chair, clock, dog, elephant, keyboard, knife, oven, truck
]
counts: {imagenet: 8000, shape: 1200, texture: 1200}

budgets:
  quick: {images_per_class: 100}
  paper: {epochs: 50}

domains:
  imagenet:
    layouts:
      names:
        - n02690373/
        - image_names/airplane.txt
        - image_names/bear.txt
        - image_names/bicycle.txt
        - image_names/bird.txt
        - image_names/boat.txt
        - image_names/bottle.txt
        - image_names/car.txt
        - image_names/cat.txt
        - image_names/chair.txt
        - image_names/clock.txt
        - image_names/dog.txt
        - image_names/elephant.txt
        - image_names/keyboard.txt
        - image_names/knife.txt
        - image_names/oven.txt
        - image_names/truck.txt
    per_class: 500
    by_hand: >-
      ImageNet's terms allow no automatic download. Get the ILSVRC2012 training images from
      https://image-net.org with an account, unpack them to train/<WordNet id>/, and put train, or
      a link to it, in that folder.
  shape:
    layouts: &stimuli {stimuli: [style-transfer-preprocessed-512/]}
    cue: shape
  texture:
    layouts: *stimuli
    cue: texture

downloads:
  texture-vs-shape.zip:
    url: https://github.com/rgeirhos/texture-vs-shape/archive/ccd0c01d42c0a8a834e90ec141e7f24fa915dc23.zip
    holds: [style-transfer-preprocessed-512/]
  image_names/airplane.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/airplane.txt
    sha256: 62521826c91fb28a76357358919654264f0ad8e1c9f5af612eb03fad61aa8c74
  image_names/bear.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/bear.txt
    sha256: 90dba45cef63e7f225f2be25c93510a6157a62b025a6141af865b8d5141f8c7f
  image_names/bicycle.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/bicycle.txt
    sha256: ae66e0a389924f1b8b6d69d16231b50e0409796a03d9a044c8fcf046823b9a51
  image_names/bird.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/bird.txt
    sha256: ecb069df1ec35085b7526dc60a6ef1bf348bd5427df7d8cc83216bfe88429b95
  image_names/boat.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/boat.txt
    sha256: 87b58687b063f2f59712f59bf62acccdda817ca44dff9c3a503c9b222530c762
  image_names/bottle.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/bottle.txt
    sha256: 204f94ea2c21bcaf0d0fc0672f94f943050003cb4cf66d6d7c0bb332d96a00c4
  image_names/car.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/car.txt
    sha256: 8024537615d9b8a32dab1cfd645b7b9c4d54dfe52dbe4cece01264a5a3ca8eb5
  image_names/cat.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/cat.txt
    sha256: d6b3071c26d2798bdeae53bbb28d12d558fdf867072053c19cc0fb576edb107c
  image_names/chair.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/chair.txt
    sha256: d5a292081a0bd3231578f1ae9297a0c63fafc5a2fbe3a990391378a011b7e9cf
  image_names/clock.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/clock.txt
    sha256: 59ddcf51b2ccbc8902d00834a5c353ebc5a3bbb065d635ecfff54b1753a729ba
  image_names/dog.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/dog.txt
    sha256: 6404504da0a6c5531219baa481864c4ce386b6cff8e13775b0bf450f52f76294
  image_names/elephant.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/elephant.txt
    sha256: 28085c78b0fb1065f038d5430f9a91468e0629ae0d40577c180faaa7a9b2f68b
  image_names/keyboard.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/keyboard.txt
    sha256: 0e4500217e104396975064fa7f3f2ddb91d25daca9c1530397ee3390153ed19c
  image_names/knife.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/knife.txt
    sha256: 639dfe0282cc9b49e0b602b3c47a0264f74d8e523a06892ba2eb0818f9a7c35a
  image_names/oven.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/oven.txt
    sha256: e5e307eaa292f302330733b4d974aa4b0250664095638814678dc5f1fe787978
  image_names/truck.txt:
    url: https://raw.githubusercontent.com/rgeirhos/generalisation-humans-DNNs/0b88343536ec21acc2d635c0e325f827111e149a/16-class-ImageNet/image_names/truck.txt
    sha256: 43a1d66614b2595599ac3e9dbdacc83b49fe7cbc2ef2cb3480fd7f51e11c19fe
