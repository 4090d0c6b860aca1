"""What `approximate` gives."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from besovcheck.report import Report, Verdict, plain
from besovcheck_reference.approximation.compiling import block_gain
from besovcheck_reference.approximation.schedule import Schedule
from besovcheck_reference.exact import Extended, brief, rounded
from besovcheck_reference.files import PathLike
from besovcheck_reference.networks.network import Network, Size
from besovcheck_reference.splines.expansion import Expansion
from besovcheck_reference.splines.levels import weight_of
from besovcheck_reference.splines.sampling import Function


@dataclass(frozen=True, repr=False)
class Approximation:
    function: Function
    schedule: Schedule
    q: Extended
    expansion: Expansion
    norm: float
    """‖α‖_{s,p,q} of the terms kept."""
    estimated_distance: float
    """From the expansion to the function, in L^r."""
    network: Network
    bound: Size
    """What Proposition 1 or Theorem 1 allows."""
    eps: Fraction
    certificate: Report
    """Of the block that the network repeats, at the accuracy ε."""

    @property
    def proved_distance(self) -> Fraction | None:
        """A bound on |network − expansion| on all of ℝ^d, if the block's error and support were both proved."""
        if all(self.certificate[id].verdict is Verdict.PROVED for id in ("error", "support")):
            return self.eps * block_gain(self.expansion)
        return None

    @property
    def exit_status(self) -> int:
        return self.certificate.exit_status

    @property
    def ok(self) -> bool:
        return self.certificate.ok

    @property
    def terms_by_weight(self) -> dict[int, int]:
        counts: Counter[int] = Counter()
        for level, terms in self.expansion.levels.items():
            counts[weight_of(level)] += len(terms.keys)
        return dict(sorted(counts.items()))

    def plot(self, path: PathLike) -> None:
        """Draw the function, the error and where the terms lie, in one or two dimensions."""
        from besovcheck.approximation.picture import draw

        draw(self.function, self.expansion, path)

    def as_json(self) -> dict[str, Any]:
        setting, schedule = self.schedule.setting, self.schedule
        document: dict[str, Any] = plain(
            {
                "format": "besovcheck.approximation",
                "version": 1,
                **vars(setting),
                "q": self.q,
                "budget": schedule.budget,
                "terms": len(self.expansion),
                "whole_level": schedule.whole,
                "levels": [{"weight": weight, "terms": count} for weight, count in self.terms_by_weight.items()],
                "norm": self.norm,
                **self.network.size.as_json(),
                "bound": self.bound.as_json(),
                "eps": self.eps,
                "proved_distance": self.proved_distance,
                "estimated_distance": self.estimated_distance,
            }
        )
        return {**document, "certificate": self.certificate.as_json()}

    def __str__(self) -> str:
        setting, schedule = self.schedule.setting, self.schedule
        finest = max(self.terms_by_weight, default=0)
        later = f", the largest terms up to {finest}" if finest > schedule.whole else ""
        hint = "" if setting.delta else " (take p below r to adapt)"
        levels = f"whole levels up to {schedule.whole}{later}{hint}"
        rows = {
            "terms kept": f"{len(self.expansion)} of {schedule.budget}: {levels}",
            "measured": _figures(self.network.size),
            "Theorem 1 allows" if setting.mixed else "Proposition 1 allows": _figures(self.bound),
            "network to expansion": self._proof(),
            "expansion to function": f"about {self.estimated_distance:.3g} in L^{brief(setting.r)} (estimated)",
        }
        return "\n".join(f"{label:23}{text}" for label, text in rows.items())

    def _proof(self) -> str:
        if (distance := self.proved_distance) is not None:
            # Raised by more than rounding to three digits can lower it.
            shown = rounded(distance * Fraction(201, 200), 3)
            return f"at most {shown} everywhere (proved; blocks within 2^-{self.eps.denominator.bit_length() - 1})"
        open_results = (result for result in self.certificate.results if result.verdict is not Verdict.PROVED)
        return "not proved: " + "; ".join(f"the block's {r.id} is {r.verdict}: {r.message}" for r in open_results)

    def __repr__(self) -> str:
        return f"<Approximation of {len(self.expansion)} terms, {self.network.size}>"


def _figures(size: Size) -> str:
    return f"L={size.depth} W={size.width} S={size.nonzeros} B={rounded(size.magnitude)}"
