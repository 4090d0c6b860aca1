"""Cardinal B-splines, their expansions, and the decomposition of a function into levels."""
