"""chaospy's sparse Clenshaw–Curtis grids. Check them with `besovcheck run examples/chaospy_grid.py`."""

import chaospy


def sparse_grid_points(d, level):
    cube = chaospy.Iid(chaospy.Uniform(0, 1), d)
    nodes, _ = chaospy.generate_quadrature(level, cube, rule="clenshaw_curtis", sparse=True, growth=True)
    return nodes  # of shape (d, n), which is read as it is
