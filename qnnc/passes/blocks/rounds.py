"""The schedule: which partitions are tried, in which order, and with how much effort."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from qnnc.fitting.synthesis import MAX_QUBITS, Aim, link_price, native_count
from qnnc.passes.blocks.cut import Block, Cut
from qnnc.passes.blocks.draft import Draft
from qnnc.passes.blocks.ledger import AngleLedger, ConeLedger
from qnnc.passes.blocks.offers import Workshop
from qnnc.passes.blocks.spending import (
    Choice,
    Offers,
    for_gain,
    total_gain,
    within_budget,
    within_distance,
)
from qnnc.passes.job import Job

LOSSLESS = Aim(1e-14)
LOSSLESS_SHARE = 0.02
"""The most of the budget that rounding errors may take."""
SLIGHT = 1e-6
"""A smaller distance seldom buys a gate."""
SHIFTS = 4
WORTHWHILE_GAIN = 0.02
SMALL_CIRCUIT = 400
"""Up to this many two-qubit gates, a circuit gets extra rounds and extra points on the frontier."""
TIDY_BONUS, EXACT_BONUS, LOSSY_BONUS = 60_000, 2_000_000, 5_000_000
"""Effort for a whole round, in about microseconds."""
FRONTIER_SHARES = (0.2, 0.5)


class Rounds:
    """Each method turns a draft into shorter ones."""

    def __init__(self, job: Job, *, width: int, effort: float) -> None:
        self.job, self.width, self.workshop = job, width, Workshop(job, effort)
        self.metric = AngleLedger if job.keep == "unitary" else ConeLedger
        limited = job.certified and job.tolerance is not None
        self.budget = self.metric.budget(job.tolerance or 0.0) if limited else math.inf

    def count(self, draft: Draft) -> int:
        return native_count(draft.gates, self.job.target.entangler)

    def tidied(self, draft: Draft) -> Draft:
        """Without loss: ever wider blocks, each width with shifted cuts for as long as that pays."""
        for width in range(2 if self.count(draft) <= SMALL_CIRCUIT else min(3, self.width), self.width + 1):
            for shift in range(SHIFTS):
                if self.job.clock.expired():
                    return draft
                cut = Cut(self.job, draft, width, backwards=shift % 2 == 1)
                offers = self.workshop.offers(cut, lambda _: LOSSLESS, TIDY_BONUS)
                exact = {
                    k: [o for o in offers[k] if o.circuit.errors.distance <= LOSSLESS.goal] for k in offers
                }
                choice = within_budget(
                    exact, cut.ledger, max(LOSSLESS_SHARE * self.budget, self.metric.budget(0))
                )
                draft = cut.applied(choice)
                if len(cut.blocks) <= 1 or (
                    shift and total_gain(choice) <= WORTHWHILE_GAIN * self.count(draft)
                ):
                    break
        return draft

    def within_tolerance(self, draft: Draft) -> Iterator[Draft]:
        """Spends the budget on the partition that gains most, and what is left on shifted ones."""
        small, cap = self.count(draft) <= SMALL_CIRCUIT, self.job.options.max_two_qubit
        cuts = self._rival_cuts(draft)
        for shift in range(SHIFTS):
            bonus = 1 / len(cuts) / (1 if shift == 0 else 8)
            bids = [(cut, self._lossy_offers(cut, bonus, small)) for cut in cuts]
            choices = [within_budget(offers, cut.ledger, self.budget) for cut, offers in bids]
            best = max(range(len(cuts)), key=lambda k: total_gain(choices[k]))
            (cut, offers), choice = bids[best], choices[best]
            if shift == 0 and small:
                yield from (
                    cut.applied(within_budget(offers, cut.ledger, s * self.budget)) for s in FRONTIER_SHARES
                )
            if cap is not None:
                yield cut.applied(for_gain(offers, self.count(draft) - cap))
            draft = cut.applied(choice)
            if not choice or len(cut.blocks) == 1 or np.min(draft.spent) > 0.9 * self.budget:
                break
            width = max(block.width for block in cut.blocks.values())
            cuts = [Cut(self.job, draft, width, backwards=shift % 2 == 0)]
        yield draft

    def within_cap(self, draft: Draft, cap: int) -> Draft:
        """The closest circuit found with at most `cap` two-qubit gates."""
        count, cuts = self.count(draft), self._rival_cuts(draft)
        if count <= cap:
            return draft
        share = cap / count / link_price(self.job.target.entangler)

        def aim_of(block: Block) -> Aim:
            return Aim(1.0, int(block.size * share + 1e-9), 1.0)

        def badness(option: tuple[Cut, Choice]) -> tuple[int, float]:
            excess = max(0, count - total_gain(option[1]) - cap)
            return excess, sum(offer.circuit.errors.distance for offer in option[1].values())

        offers = [self.workshop.offers(cut, aim_of, LOSSY_BONUS / len(cuts)) for cut in cuts]
        cut, choice = min(zip(cuts, (for_gain(o, count - cap) for o in offers), strict=True), key=badness)
        return cut.applied(choice)

    def ladder(self, draft: Draft, distances: Sequence[float]) -> Iterator[Draft]:
        """Each rung lets every block of the one before err by the next distance."""
        for k, distance in enumerate(sorted(distances)):
            if self.job.clock.expired():
                return
            cut, aim = Cut(self.job, draft, self.width, backwards=k % 2 == 1), Aim(distance)
            offers = self.workshop.offers(cut, lambda _: aim, EXACT_BONUS / len(distances))  # noqa: B023
            yield (draft := cut.applied(within_distance(offers, distance)))

    def _rival_cuts(self, draft: Draft) -> list[Cut]:
        """A narrow circuit is taken whole between its symbolic gates. A wide one is cut at each width."""
        linked = {qubit for gate in draft.gates if len(gate.qubits) == 2 for qubit in gate.qubits}
        widths = [self.width] if len(linked) <= self.width else list(range(2, self.width + 1))
        if len(linked) == self.width + 1 == MAX_QUBITS:
            widths = [self.width, MAX_QUBITS]
        return [Cut(self.job, draft, width, backwards=False) for width in widths]

    def _lossy_offers(self, cut: Cut, bonus: float, small: bool) -> Offers:
        fair, most = cut.shares(self.budget)
        aim = Aim(cut.ledger.distances(fair)[0], 0, cut.ledger.distances(most)[1])
        if aim.limit < SLIGHT and not small:
            return {}
        return self.workshop.offers(
            cut, lambda _: aim, bonus * (LOSSY_BONUS if aim.goal > SLIGHT else EXACT_BONUS)
        )
