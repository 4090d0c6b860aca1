"""The reference implementation, and the constructions behind it, under their public names."""

from besovcheck_reference.public.approximation import *  # noqa: F403
from besovcheck_reference.public.counting import *  # noqa: F403
from besovcheck_reference.public.estimation import *  # noqa: F403
from besovcheck_reference.public.networks import *  # noqa: F403
from besovcheck_reference.public.spaces import *  # noqa: F403
from besovcheck_reference.public.splines import *  # noqa: F403
from besovcheck_reference.public.variants import *  # noqa: F403
