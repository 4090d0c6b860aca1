"""numpy's .npz."""

from pathlib import Path

import numpy as np

from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.network import Network

SUFFIXES = (".npz",)


def read(path: Path, inputs: object) -> Network:
    from besovcheck.loaders.archives import open_archive
    from besovcheck.loaders.named_tensors import network_of

    arrays = {}
    with open_archive(path) as archive:
        for member in archive.namelist():
            if (name := member.removesuffix(".npy")) in arrays:
                raise InputError(f"it holds {name!r} twice")
            try:
                with archive.open(member) as file:
                    arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
            except Exception as error:  # a damaged archive can raise anything
                if "allow_pickle" in str(error):
                    raise InputError(
                        f"{name!r} holds pickled objects, and opening those can run code; "
                        "save each array alone, as with np.savez('weights.npz', W1, b1, W2, b2)"
                    ) from None
                raise InputError(f"the array {name!r} is damaged: {error}") from None
    return network_of(arrays, keeps_order=True)
