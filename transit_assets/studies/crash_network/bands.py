"""Names for the bands of months and hours, which read badly as numbers."""

import math
from dataclasses import replace
from itertools import pairwise

from transit_assets.modeling.networks.network import Network
from transit_assets.modeling.networks.variables import Variable

_MONTHS = [
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
]


def with_calendar_bands(network: Network) -> Network:
    return replace(network, variables=tuple(map(named, network.variables)))


def named(variable: Variable) -> Variable:
    cuts = [math.ceil(cut) for cut in variable.cuts or ()]
    if cuts and variable.name == "occurred_month" and _rise(1, *cuts, 13):
        spans = (_MONTHS[first - 1 : after - 1] for first, after in pairwise((1, *cuts, 13)))
        bands = [" to ".join(dict.fromkeys((span[0], span[-1]))) for span in spans]
    elif cuts and variable.name == "occurred_hour" and _rise(0, *cuts, 24):
        bands = [f"{first:02}:00 to {after - 1:02}:59" for first, after in pairwise((0, *cuts, 24))]
    else:
        return variable
    return replace(variable, states=(*bands, *variable.states[len(bands) :]))


def _rise(*bounds: int) -> bool:
    """A user's `bins` may leave a band empty."""
    return all(low < high for low, high in pairwise(bounds))
