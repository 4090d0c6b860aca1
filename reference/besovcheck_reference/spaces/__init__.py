"""Function spaces: norms of coefficients and of functions, and functions of known smoothness."""
