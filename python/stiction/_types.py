"""Names for the types that many signatures share."""

import os
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
FilePath: TypeAlias = str | os.PathLike[str]
