"""The method of each rule that a variant can name."""

from shiftcraft.methods.deep_all import DeepAll
from shiftcraft.methods.group_dro import GroupDRO
from shiftcraft.methods.irm import IRM
from shiftcraft.methods.method import Method
from shiftcraft.methods.mixup import Mixup
from shiftcraft.methods.mldg import MLDG
from shiftcraft.methods.pcgrad import PCGrad
from shiftcraft.methods.shape_bias import ShapeBias
from shiftcraft.methods.voting import AgrRand, Voting

METHODS: dict[str | None, type[Method]] = {
    None: ShapeBias,
    "Deep-All": DeepAll,
    "Agr-Sum": Voting,
    "Agr-Rand": AgrRand,
    "PCGrad": PCGrad,
    "SGGV": Voting,
    "IRM": IRM,
    "MLDG": MLDG,
    "Mixup": Mixup,
    "GroupDRO": GroupDRO,
}
