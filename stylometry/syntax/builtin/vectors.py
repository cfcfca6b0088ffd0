"""The two inner loops of the network, as operations on whole rows in LLVM's portable vector types.

LLVM turns them into the widest instructions that the CPU has. Plain Numba loops give the same numbers, but they keep
the sums in memory and use half of each register. These functions can be called only from kernels.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 128  # hidden units; a row of input weights is two cache lines
GROUP = 4  # this many rows are added in 8 bits before their sum is widened to 16

_INT8_ROW, _INT16_ROW, _INT32_ROW = (ir.VectorType(ir.IntType(bits), WIDTH) for bits in (8, 16, 32))
_INPUTS, _OUTPUTS, _HIDDEN, _ROWS = types.int8[:, ::1], types.int16[:, ::1], types.int16[::1], types.uint32[::1]
# Numba supplies the first argument of such a function itself, which its type annotations do not say.
_intrinsic: Any = intrinsic


@_intrinsic
def rectified_sum(typing_context: Any, inputs: Any, rows: Any, hidden: Any) -> Any:
    """`hidden[:] = np.maximum(inputs[rows].sum(axis=0), 0)`, for a multiple of `GROUP` rows."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        inputs, rows, hidden = _arrays(context, builder, signature.args, arguments)
        zeros, index = _INT16_ROW(None), rows.nitems.type
        total = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range_slice(builder, index(0), rows.nitems, index(GROUP)) as (first, _):
            group_sum = _INT8_ROW(None)
            for member in range(GROUP):
                row = builder.load(builder.gep(rows.data, [builder.add(first, index(member))]))
                group_sum = builder.add(group_sum, _load_row(builder, inputs, builder.zext(row, index), _INT8_ROW))
            builder.store(builder.add(builder.load(total), builder.sext(group_sum, _INT16_ROW)), total)
        sums = builder.load(total)
        rectified = builder.select(builder.icmp_signed(">", sums, zeros), sums, zeros)
        builder.store(rectified, builder.bitcast(hidden.data, _INT16_ROW.as_pointer()), align=1)

    return types.void(_INPUTS, _ROWS, _HIDDEN), generate


@_intrinsic
def dot_product(typing_context: Any, outputs: Any, hidden: Any, row: Any) -> Any:
    """`outputs[row] @ hidden`, in 32 bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        outputs, hidden = _arrays(context, builder, signature.args[:2], arguments[:2])
        row = arguments[2]
        weights = builder.sext(_load_row(builder, outputs, row, _INT16_ROW), _INT32_ROW)
        units = builder.sext(_load_row(builder, hidden, row.type(0), _INT16_ROW), _INT32_ROW)
        add_up = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(32), [_INT32_ROW]), f"llvm.vector.reduce.add.v{WIDTH}i32"
        )
        return builder.call(add_up, [builder.mul(weights, units)])

    return types.int32(_OUTPUTS, _HIDDEN, types.intp), generate


def _arrays(context: Any, builder: Any, array_types: Any, values: Any) -> list[Any]:
    return [context.make_array(kind)(context, builder, value) for kind, value in zip(array_types, values, strict=True)]


def _load_row(builder: Any, array: Any, row: Any, row_type: Any) -> Any:
    first = builder.gep(array.data, [builder.mul(row, row.type(WIDTH))])
    return builder.load(builder.bitcast(first, row_type.as_pointer()), typ=row_type, align=1)
