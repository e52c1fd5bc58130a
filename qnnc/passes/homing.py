"""Swaps that take a candidate's qubits back to where they started, where the job forbids another order."""

from dataclasses import replace

from qnnc.passes.blocks.draft import Draft, is_permuted, may_permute, unpermuted
from qnnc.passes.job import Candidate, Job


def homed(job: Job, candidate: Candidate) -> Candidate | None:
    """None if no couplers lead there."""
    model = candidate.model
    if may_permute(job) or not is_permuted(model):
        return candidate
    draft = unpermuted(Draft(model.gates, model.qubits, model.readout, model.layout), job.target)
    return None if draft is None else replace(candidate, model=draft.to_model(job))
