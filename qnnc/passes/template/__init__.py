"""A student of fixed shape, by the method of Alam, Kundu and Ghosh ("Knowledge Distillation in
Quantum Neural Network using Approximate Synthesis").

The teacher's trained block is replaced by layers of an ansatz that are fitted to its unitary. Then,
if there is data, the whole model is fine-tuned.
"""

from qnnc.passes.template.students import template

__all__ = ["template"]
