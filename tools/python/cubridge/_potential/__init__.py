"""Deep Potential models. NumPy is imported only when a Potential is made."""

from .potential import Potential
from .results import Deviation, Prediction

__all__ = ["Deviation", "Potential", "Prediction"]
