"""The Elo scale, on which a lead of 400 means odds of ten to one. A centipawn, as UCI reports it, is one Elo."""

import math

ELO_A_LOGIT = 400 / math.log(10)
