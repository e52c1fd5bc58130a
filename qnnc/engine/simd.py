"""A 64-byte vector type for Numba, so that kernels are vectorised by construction.

`Vector` holds one float for each lane (16 of float32, 8 of float64) and has the usual arithmetic,
with scalars broadcast. `Registers` is a bare pointer to consecutive vectors: it is indexed like an
array and `+` moves it. LLVM maps both onto whatever vector unit the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

VECTOR_BYTES = 64
# For annotations: these two exist only in compiled code.
Vector: TypeAlias = Any
Registers: TypeAlias = Any


def lane_count(dtype: Any) -> int:
    return VECTOR_BYTES // np.dtype(dtype).itemsize


def allocate(vectors: int, dtype: Any) -> np.ndarray:
    """Zeroed, aligned memory of shape (vectors, lanes)."""
    raw = np.zeros((vectors + 1) * VECTOR_BYTES, np.uint8)
    start = -raw.__array_interface__["data"][0] % VECTOR_BYTES
    return raw[start : start + vectors * VECTOR_BYTES].view(dtype).reshape(vectors, lane_count(dtype))


def to_blocks(table: np.ndarray, dtype: Any) -> np.ndarray:
    """table[row, column] as blocks[block, column, lane], padded with zeros."""
    lanes, (rows, columns) = lane_count(dtype), table.shape
    count = -(-rows // lanes)
    padded = np.zeros((count * lanes, columns), dtype)
    padded[:rows] = table
    blocks = allocate(count * columns, dtype).reshape(count, columns, lanes)
    blocks[:] = padded.reshape(count, lanes, columns).transpose(0, 2, 1)
    return blocks


def from_blocks(blocks: np.ndarray, rows: int) -> np.ndarray:
    count, columns, lanes = blocks.shape
    return blocks.transpose(0, 2, 1).reshape(count * lanes, columns)[:rows]


class _VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.lanes = dtype, 8 * VECTOR_BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.FloatType() if self.dtype.bitwidth == 32 else ir.DoubleType(), self.lanes)


class _RegistersType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.vector = _VectorType(dtype)
        super().__init__(f"Registers({dtype})")


register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
register_model(_RegistersType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector.llvm.as_pointer())
)


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: _VectorType) -> Any:
    if isinstance(kind, _VectorType):
        return value
    scalar = context.cast(builder, value, kind, vector.dtype)
    first = builder.insert_element(ir.Constant(vector.llvm, None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(
        first, first, ir.Constant(ir.VectorType(ir.IntType(32), vector.lanes), None)
    )


def _call(builder: Any, name: str, vector: _VectorType, result: Any, *values: Any, **flags: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    name = f"llvm.{name}.v{vector.lanes}f{vector.dtype.bitwidth}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values, **flags)


@intrinsic
def registers(_: Any, array: Any) -> Any:
    """The vectors of a contiguous array, which the caller must keep alive."""
    kind = _RegistersType(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.bitcast(data, kind.vector.llvm.as_pointer())

    return kind(array), generate


@intrinsic
def scalars(_: Any, pointer: Any) -> Any:
    """The same memory, one lane at a time."""
    kind = types.CPointer(pointer.vector.dtype)
    return kind(pointer), lambda context, builder, _, v: builder.bitcast(v[0], context.get_value_type(kind))


@intrinsic
def lanes(_: Any, like: Any) -> Any:
    count = getattr(like, "vector", like).lanes
    return types.int64(like), lambda context, *_: context.get_constant(types.int64, count)


@intrinsic
def splat(_: Any, like: Any, value: Any) -> Any:
    """`value` in every lane, in the precision of `like`."""
    vector = getattr(like, "vector", like)
    return vector(like, value), lambda context, builder, _, v: _broadcast(
        context, builder, v[1], value, vector
    )


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zero = vector.llvm.element(0.0)
        result = _call(builder, "vector.reduce.fadd", vector, zero.type, zero, *values, fastmath=("fast",))
        return context.cast(builder, result, vector.dtype, types.float64)

    return types.float64(vector), generate


@intrinsic
def parity(_: Any, bits: Any) -> Any:
    """Whether an odd number of bits is set, as 0 or 1."""
    return types.int64(types.int64), lambda _, builder, __, v: builder.and_(builder.ctpop(v[0]), v[0].type(1))


def _elementwise(name: str) -> Any:
    def typer(_: Any, vector: Any) -> Any:
        return vector(vector), lambda _, builder, __, v: _call(builder, name, vector, vector.llvm, *v)

    return intrinsic(typer)


log, nearest = _elementwise("log"), _elementwise("rint")


def _define(function: Any, emit: Callable[..., Any]) -> None:
    """Gives a binary function a meaning on vectors."""

    @type_callable(function)
    def typer(_: Any) -> Any:
        return lambda a, b: next((kind for kind in (a, b) if isinstance(kind, _VectorType)), None)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, *pair, signature.return_type) for pair in pairs))

    for kinds in ((_VectorType, _VectorType), (_VectorType, types.Number), (types.Number, _VectorType)):
        lower_builtin(function, *kinds)(generate)


def _arithmetic(instruction: str, *functions: Any) -> None:
    for function in functions:
        _define(function, lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",)))


_arithmetic("fadd", operator.add, operator.iadd)
_arithmetic("fsub", operator.sub, operator.isub)
_arithmetic("fmul", operator.mul, operator.imul)
_arithmetic("fdiv", operator.truediv)
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@type_callable(operator.add)
def _moved_type(_: Any) -> Any:
    return lambda pointer, index: pointer if isinstance(pointer, _RegistersType) else None


@type_callable(operator.getitem)
def _loaded_type(_: Any) -> Any:
    return lambda pointer, index: pointer.vector if isinstance(pointer, _RegistersType) else None


@type_callable(operator.setitem)
def _stored_type(_: Any) -> Any:
    return lambda pointer, index, value: types.none if isinstance(pointer, _RegistersType) else None


@lower_builtin(operator.add, _RegistersType, types.Integer)
def _move(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(values[0], [values[1]], inbounds=True)


@lower_builtin(operator.getitem, _RegistersType, types.Integer)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_move(context, builder, signature, values), align=4)


@lower_builtin(operator.setitem, _RegistersType, types.Integer, types.Any)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = _broadcast(context, builder, values[2], signature.args[2], signature.args[0].vector)
    builder.store(value, _move(context, builder, signature, values), align=4)
    return context.get_dummy_value()
