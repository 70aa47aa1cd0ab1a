# Digits: from MNIST (LeCun, Cortes and Burges) to the test sets of SVHN (Netzer et al., 2011;
# non-commercial use), MNIST-M and SYN (Ganin and Lempitsky, 2015) and USPS (Hull, 1994).
source: mnist
targets: [svhn, mnist_m, syn, usps]
classes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
counts: {mnist: 10000, svhn: 26032, mnist_m: 9001, syn: 9553, usps: 2007}

settings:
  backbones: [lenet]
  size: 32
  flip: false
budgets:
  paper:
    results:
      table2:
        seeds: [
          0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
          15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
        ]

domains:
  mnist:
    layouts: {idx: [train-images*ubyte*, train-labels*ubyte*]}
    first: 10000
  svhn:
    layouts: {mat: [test_32x32.mat], parquet: [cropped_digits/test-*.parquet]}
  mnist_m:
    layouts:
      labels: [mnist_m_test/, mnist_m_test_labels.txt]
      parquet: [test-00000-of-00001-ba3ad971b105ff65.parquet]
  syn:
    layouts: {mat: [synth_test_32x32.mat]}
  usps:
    layouts: {libsvm: [usps.t*]}

downloads:
  train-images-idx3-ubyte.gz:
    url: https://ossci-datasets.s3.amazonaws.com/mnist/train-images-idx3-ubyte.gz
    md5: f68b3c2dcbeaaa9fbdd348bbdeb94873
  train-labels-idx1-ubyte.gz:
    url: https://ossci-datasets.s3.amazonaws.com/mnist/train-labels-idx1-ubyte.gz
    md5: d53e105ee54ea40749a09fcbcd1e9432
  test_32x32.mat:
    url: http://ufldl.stanford.edu/housenumbers/test_32x32.mat
    md5: eb5a983be6a315427106f1b164d9cef3
  mnist_m.tar.gz:
    holds: [mnist_m_test*]
  test-00000-of-00001-ba3ad971b105ff65.parquet:
    url: https://huggingface.co/datasets/Mike0307/MNIST-M/resolve/main/data/test-00000-of-00001-ba3ad971b105ff65.parquet
  synth_test_32x32.mat:
    url: https://github.com/domainadaptation/datasets/blob/master/synth/synth_test_32x32.mat?raw=true
    sha256: 6285fe9a1c6f27b379a47263907a37899b59ce86948fd343a5b904435cde5bcc
  usps.t.bz2:
    url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/usps.t.bz2
    md5: 8ea070ee2aca1ac39742fdd1ef5ed118
