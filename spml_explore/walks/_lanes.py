"""A row of an n × width array, held in one SIMD register, for use inside Numba kernels.

Numba keeps a short inner loop over columns in memory, which makes a block of eight walks barely
faster than eight single ones. ``lanes`` is any tuple. Its length is the width, which is so known
when compiling.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

# Callers do not pass an intrinsic's first parameter, which Numba's annotations do not know.
intrinsic: Any = extending.intrinsic


class Row(types.Type):
    def __init__(self, width: int) -> None:
        self.vector = ir.VectorType(ir.DoubleType(), width)
        super().__init__(f"Row({width})")


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, row.vector)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, row: Row) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    first = builder.gep(array.data, [builder.mul(index, index.type(row.vector.count))])
    return builder.bitcast(first, row.vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """``array[index]``, of a C-ordered float64 array."""
    row = Row(len(lanes))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, row), align=8)

    return row(array, index, lanes), generate


@intrinsic
def store(_: Any, array: Any, index: Any, row: Any) -> Any:
    """``array[index] = row``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, row), align=8)

    return types.none(array, index, row), generate


@intrinsic
def filled(_: Any, value: Any, lanes: Any) -> Any:
    """A row with the same value in every lane."""
    row = Row(len(lanes))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = row.vector(None)
        for lane in range(row.vector.count):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return row(types.float64, lanes), generate


@intrinsic
def absolute(_: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, name = ir.FunctionType(row.vector, [row.vector]), f"llvm.fabs.v{row.vector.count}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

    return row(row), generate


def _define(operation: Any, instruction: str) -> None:
    @type_callable(operation)
    def typing(_: Any) -> Any:
        return lambda left, right: left if isinstance(left, Row) and left == right else None

    @lower_builtin(operation, Row, Row)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=["contract"])


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
