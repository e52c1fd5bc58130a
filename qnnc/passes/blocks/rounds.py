"""The schedule: which partitions are tried, in which order, and with how much effort."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from qnnc.fitting.synthesis import Aim, link_price, native_count
from qnnc.passes.blocks.cut import Block, Cut
from qnnc.passes.blocks.draft import Draft
from qnnc.passes.blocks.ledger import AngleLedger, ConeLedger
from qnnc.passes.blocks.offers import Workshop
from qnnc.passes.blocks.spending import (
    Choice,
    Offers,
    for_gain,
    total_distance,
    total_gain,
    within_budget,
    within_distance,
)
from qnnc.passes.blocks.yardstick import Yardstick, is_measurable
from qnnc.passes.job import Job

LOSSLESS = 1e-14
"""A block's distance that counts as rounding."""
SLIGHT = 1e-6
"""A smaller distance seldom buys a gate."""
SHIFTS = 4
WORTHWHILE_GAIN = 0.02
SMALL_CIRCUIT = 400
"""Up to this many two-qubit gates, a circuit gets extra rounds and extra points on the frontier."""
WHOLE_UP_TO = {5: math.inf, 6: 150}
"""By qubits: the most two-qubit gates with which a circuit is also tried as one block."""
TIDY_BONUS, EXACT_BONUS, LOSSY_BONUS = 60_000, 2_000_000, 2_500_000
"""Effort for a whole round, in about microseconds."""
FRONTIER_SHARES = (0.2, 0.5)
MEASURED_SHARES = (0.3, 0.5, 0.75, 1.0, 1.0)
"""A measured budget is released in steps, so that the cheap removals of every partition come first."""


class Rounds:
    """Each method turns a draft into shorter ones."""

    def __init__(self, job: Job, *, width: int, effort: float) -> None:
        self.job, self.width, self.workshop = job, width, Workshop(job, effort)
        self.metric = AngleLedger if job.keep == "unitary" else ConeLedger
        self.budget = (
            math.inf if job.tolerance is None or not job.certified else self.metric.budget(job.tolerance)
        )

    def count(self, draft: Draft) -> int:
        return native_count(draft.gates, self.job.target.entangler)

    def is_small(self, draft: Draft) -> bool:
        return self.count(draft) <= SMALL_CIRCUIT

    def tidied(self, draft: Draft) -> Draft:
        """Without loss: ever wider blocks, each width with shifted cuts for as long as that pays."""
        for width in range(2 if self.is_small(draft) else min(3, self.width), self.width + 1):
            for shift in range(SHIFTS):
                if self.job.clock.expired():
                    return draft
                cut = Cut(self.job, draft, width, backwards=shift % 2 == 1)
                choice = within_distance(
                    self.workshop.offers(cut, _always(Aim(LOSSLESS)), TIDY_BONUS), LOSSLESS
                )
                choice = within_budget({k: [offer] for k, offer in choice.items()}, cut.ledger, self.budget)
                draft = cut.applied(choice)
                if len(cut.blocks) <= 1 or (
                    shift and total_gain(choice) <= WORTHWHILE_GAIN * self.count(draft)
                ):
                    break
        return draft

    def within_tolerance(self, draft: Draft) -> Iterator[Draft]:
        """Spends the budget on the partition that gains most, and what is left on shifted ones."""
        cuts = self._rival_cuts(draft)
        is_whole = any(len(cut.blocks) == 1 for cut in cuts)
        yardstick = Yardstick(draft) if is_measurable(draft) and not is_whole else None
        for shift, share in enumerate(MEASURED_SHARES if yardstick else [1.0] * SHIFTS):
            effort = 1 / len(cuts) / (8 if shift else 1)
            room = yardstick.room(draft, self.budget) if yardstick else self.budget
            bids = [(cut, self._lossy_offers(cut, room, effort)) for cut in cuts]
            results = [self._spent(*bid, share * self.budget, yardstick) for bid in bids]
            best = min(range(len(bids)), key=lambda k: (self.count(results[k]), np.max(results[k].spent)))
            (cut, offers), draft = bids[best], results[best]
            if shift == 0:
                yield from self._other_points(cut, offers)
            is_over = draft is cut.draft or is_whole or np.min(draft.spent) > 0.95 * self.budget
            if (is_over and share == 1) or self.job.clock.expired():
                break
            cuts = [
                Cut(self.job, draft, c.width, backwards=shift % 2 == 0)
                for c in (cuts if yardstick else [cut])
            ]
        yield draft

    def within_cap(self, draft: Draft, cap: int) -> Draft:
        """The closest circuit found with at most `cap` two-qubit gates."""
        count = self.count(draft)
        if count <= cap:
            return draft
        cuts, price = self._rival_cuts(draft), link_price(self.job.target.entangler)

        def aim_of(block: Block) -> Aim:
            return Aim(1.0, block.size * cap // (count * price), 1.0)

        def badness(option: tuple[Cut, Choice]) -> tuple[int, float]:
            return max(0, count - total_gain(option[1]) - cap), total_distance(option[1])

        offers = [self.workshop.offers(cut, aim_of, LOSSY_BONUS / len(cuts)) for cut in cuts]
        cut, choice = min(zip(cuts, (for_gain(o, count - cap) for o in offers), strict=True), key=badness)
        return Yardstick(draft).measured(cut.applied(choice)) if is_measurable(draft) else cut.applied(choice)

    def ladder(self, draft: Draft, distances: Sequence[float]) -> Iterator[Draft]:
        """Each rung lets every block of the one before err by the next distance."""
        for k, distance in enumerate(sorted(distances)):
            if self.job.clock.expired():
                return
            cut = Cut(self.job, draft, self.width, backwards=k % 2 == 1)
            offers = self.workshop.offers(cut, _always(Aim(distance)), EXACT_BONUS / len(distances))
            yield (draft := cut.applied(within_distance(offers, distance)))

    def _rival_cuts(self, draft: Draft) -> list[Cut]:
        """A narrow circuit is taken whole between its symbolic gates. A wide one is cut at each width."""
        linked = {qubit for gate in draft.gates if len(gate.qubits) == 2 for qubit in gate.qubits}
        widths = [self.width] if len(linked) <= self.width else list(range(2, self.width + 1))
        if self.width == 4 and self.count(draft) <= WHOLE_UP_TO.get(len(linked), -1):
            widths = [self.width, len(linked)]
        return [Cut(self.job, draft, width, backwards=False) for width in widths]

    def _lossy_offers(self, cut: Cut, budget: float, share_of_effort: float) -> Offers:
        fair, most = cut.shares(budget)
        aim = Aim(cut.ledger.distances(fair)[0], 0, cut.ledger.distances(most)[1])
        if aim.limit < SLIGHT and not self.is_small(cut.draft):
            return {}
        bonus = LOSSY_BONUS if aim.goal > SLIGHT else EXACT_BONUS
        return self.workshop.offers(cut, _always(aim), share_of_effort * bonus)

    def _spent(self, cut: Cut, offers: Offers, budget: float, yardstick: Yardstick | None) -> Draft:
        """What the ledger allows or, by bisection on the gates removed, what measurement allows."""
        choice = within_budget(offers, cut.ledger, budget)
        if yardstick is None:
            return cut.applied(choice)
        draft = yardstick.measured(cut.applied(choice)) if choice else cut.draft
        low, high = total_gain(choice), total_gain(for_gain(offers, self.count(cut.draft)))
        while low < high:
            choice = for_gain(offers, middle := (low + high + 1) // 2)
            is_hopeful = total_distance(choice) <= 2 * self.metric.bound(budget)
            if is_hopeful and (trial := yardstick.measured(cut.applied(choice))).spent < budget:
                draft, low = trial, total_gain(choice)
            else:
                high = middle - 1
        return draft

    def _other_points(self, cut: Cut, offers: Offers) -> Iterator[Draft]:
        """Closer circuits for the frontier, and the closest within a cap that the tolerance may rule out."""
        for share in FRONTIER_SHARES if self.is_small(cut.draft) else ():
            yield cut.applied(within_budget(offers, cut.ledger, share * self.budget))
        if (cap := self.job.options.max_two_qubit) is not None:
            yield cut.applied(for_gain(offers, self.count(cut.draft) - cap))


def _always(aim: Aim) -> Callable[[Block], Aim]:
    return lambda block: aim
