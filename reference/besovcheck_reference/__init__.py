"""What is built: networks, B-splines, grids, norms and estimators. Users import `besovcheck.reference`."""
