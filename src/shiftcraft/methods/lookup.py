"""The method of each rule that a variant can name."""

from shiftcraft.methods.method import Method
from shiftcraft.methods.rules.deep_all import DeepAll
from shiftcraft.methods.rules.group_dro import GroupDRO
from shiftcraft.methods.rules.irm import IRM
from shiftcraft.methods.rules.mixup import Mixup
from shiftcraft.methods.rules.mldg import MLDG
from shiftcraft.methods.rules.pcgrad import PCGrad
from shiftcraft.methods.rules.voting import AgrRand, Voting
from shiftcraft.methods.shape_bias import ShapeBias

# None stands for the first paper's variants.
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
