"""The loss of a circuit and its dense head on rows of data.

With scores s = W o + b, a row costs either the cross-entropy of softmax(s) or |s - target|². Shot
noise of variance v[k] on output k adds its expected cost, to second order: Σ v[k] Var_p(W[:, k]) / 2
for the first and Σ v[k] W[c, k]² for the second.
"""

from typing import NamedTuple

import numpy as np

from qnnc.engine import machine
from qnnc.engine.dense import clear
from qnnc.engine.jit import inner
from qnnc.engine.objective import objective
from qnnc.engine.program import Program
from qnnc.engine.series import exp_of_negative
from qnnc.engine.simd import Registers, Vector, log, registers, splat, total


class Supervised(NamedTuple):
    """theta starts with the head, as one row [W[c], b[c]] for each score.

    Attributes:
        features: [block, column, lane].
        targets: [block, score, lane], and last the row's weight.
        scratch: the program's memory, with `spare_registers` more.
    """

    program: Program
    features: np.ndarray
    targets: np.ndarray
    softmax: bool
    variances: np.ndarray
    scratch: np.ndarray


def spare_registers(outputs: int, scores: int) -> int:
    return scores * (outputs + 3)


@inner
def _cross_entropy(scores: Registers, chances: Registers, count: int, targets: Registers) -> Vector:
    """Also turns the scores into the loss's derivatives by them."""
    top = scores[0]
    for c in range(1, count):
        top = max(top, scores[c])
    norm = loss = splat(top, 0.0)
    for c in range(count):
        chances[c] = exp_of_negative(scores[c] - top)
        norm += chances[c]
        loss += targets[c] * (top - scores[c])
    share = 1.0 / norm
    for c in range(count):
        chances[c] *= share
        scores[c] = chances[c] - targets[c]
    return loss + log(norm)


@inner
def _squared_error(scores: Registers, count: int, targets: Registers) -> Vector:
    loss = splat(scores, 0.0)
    for c in range(count):
        error = scores[c] - targets[c]
        loss += error * error
        scores[c] = error * 2.0
    return loss


@inner
def _shot_cost(
    theta: np.ndarray, problem: Supervised, scores: Registers, count: int, weight: Vector, head: Registers
) -> Vector:
    """Also adds its derivatives to those by the scores and by the head."""
    stride, chances, loss = len(problem.variances) + 1, scores + count, splat(scores, 0.0)
    for k in range(stride - 1):
        variance, mean, spread = problem.variances[k], splat(scores, 0.0), splat(scores, 0.0)
        if problem.softmax:
            for c in range(count):
                mean += chances[c] * theta[c * stride + k]
                spread += chances[c] * theta[c * stride + k] ** 2
            spread -= mean * mean
        for c in range(count):
            gap = theta[c * stride + k] - mean
            share = chances[c] * (variance / 2) if problem.softmax else splat(scores, variance)
            loss += share * gap * gap
            head[c * stride + k] += share * gap * weight * 2.0
            if problem.softmax:
                scores[c] += share * (gap * gap - spread)
    return loss


@objective(Supervised)
def _supervised(problem: Supervised, theta: np.ndarray, gradient: np.ndarray) -> float:
    program, memory = problem.program, machine.lay_out(problem.program, problem.scratch)
    count, outputs = problem.targets.shape[1] - 1, program.outputs
    stride, scores, head = outputs + 1, memory.spare, memory.spare + 2 * count
    loss = splat(scores, 0.0)
    clear(head, count * stride)
    machine.begin(program, theta, memory)
    for block in range(len(problem.targets)):
        features = registers(problem.features) + block * problem.features.shape[1]
        targets = registers(problem.targets) + block * (count + 1)
        machine.run_block(program, theta, features, memory)
        for c in range(count):
            score = splat(scores, theta[c * stride + outputs])
            for k in range(outputs):
                score += memory.state[k] * theta[c * stride + k]
            scores[c] = score
        if problem.softmax:
            cost = _cross_entropy(scores, scores + count, count, targets)
        else:
            cost = _squared_error(scores, count, targets)
        if len(problem.variances):
            cost += _shot_cost(theta, problem, scores, count, targets[count], head)
        loss += cost * targets[count]
        clear(memory.adjoint, outputs)
        for c in range(count):
            pull = scores[c] * targets[count]
            head[c * stride + outputs] += pull
            for k in range(outputs):
                head[c * stride + k] += pull * memory.state[k]
                memory.adjoint[k] += pull * theta[c * stride + k]
        machine.undo_block(program, features, memory)
    for k in range(len(gradient)):
        gradient[k] = total(head[k]) if k < count * stride else 0.0
    machine.finish(program, memory, gradient)
    return total(loss)
