"""Trained models as bytes, with skops, whose format cannot run code when it is loaded.

skops stores each object's module, class name and attribute names. Those of `CreepForecaster`,
`MixPredictor` and all that they hold are therefore a file format, and test_storage.py lists them.
"""

from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile

import skops.io

OUR_MODULES = "predictions.science."
# What our models hold beyond the types that skops trusts by itself.
LIBRARY_TYPES = frozenset({"numpy.dtype", "sklearn.tree._tree.Tree"})


class UnreadableModelError(ValueError):
    """The bytes are not a model that this program saved."""


def dumps(estimator: object) -> bytes:
    return skops.io.dumps(estimator, compression=ZIP_DEFLATED, compresslevel=1)


def loads(data: bytes) -> Any:
    try:
        types = skops.io.get_untrusted_types(data=data)
    except (BadZipFile, KeyError) as error:
        raise UnreadableModelError("This is not a saved model.") from error
    foreign = [name for name in types if name not in LIBRARY_TYPES and not name.startswith(OUR_MODULES)]
    if foreign:
        raise UnreadableModelError(f"The model holds types that are not trusted: {', '.join(foreign)}.")
    return skops.io.loads(data, trusted=types)
