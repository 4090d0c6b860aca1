"""Python's collector of cycles, in a process that is ours alone."""

import gc


def collect_less_often() -> None:
    """Proofs make millions of small objects. At the default of 700, a tenth of a run goes to scanning them."""
    gc.set_threshold(10_000)
