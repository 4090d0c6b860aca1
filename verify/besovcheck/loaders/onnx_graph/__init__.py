"""Running an ONNX graph on affine forms."""
