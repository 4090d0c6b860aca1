"""Running a torch module on affine forms, at the level of torch's own kernels."""
