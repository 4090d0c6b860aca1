"""The exact lowering of a piecewise-linear graph to plain layers, shared by every loader.

A loader runs its graph on numpy object arrays whose entries are constants or `Affine` forms. numpy moves the
entries about, `tensors` does the arithmetic, and `batches.lower` collects the layers.
"""
