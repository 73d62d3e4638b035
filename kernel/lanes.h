// What is built straight on the vector primitives: unrolling, and work across a vector's lanes.
#pragma once

// A loop unrolls, and its arrays stay in registers, only where its count is a constant.
#ifdef _MSC_VER
#define INLINED static __forceinline
#define APART static __declspec(noinline)
#else
#define INLINED static inline __attribute__((always_inline))
#define APART static __attribute__((noinline))
#endif
#if defined(_MSC_VER) || defined(__SANITIZE_ADDRESS__)
#define UNROLLED
#elif defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#define EACH(name, count) UNROLLED for (int name = 0; name < (count); name++)

// Call `function(..., stride)`, with a constant if that is the stride of the bundled `fast`.
#define WITH_STRIDE(function, stride, ...) \
    ((stride) == 96 ? function(__VA_ARGS__, 96) : function(__VA_ARGS__, stride))

// Lane `i` of the result is all the lanes of `rows[i]`, combined. This spoils the rows.
INLINED Floats each_reduced(Floats rows[LANES], Floats (*combine)(Floats, Floats)) {
    EACH (round, ROUNDS)
        EACH (at, LANES / 2 >> round) {
            Floats one = rows[at], other = rows[at + (LANES / 2 >> round)];
            rows[at] = combine(zip_low(one, other), zip_high(one, other));
        }
    return rows[0];
}

INLINED void turn_square(Floats rows[LANES]) {
    EACH (round, ROUNDS) {
        Floats zipped[LANES];
        EACH (at, LANES / 2) {
            zipped[2 * at] = zip_low(rows[at], rows[at + LANES / 2]);
            zipped[2 * at + 1] = zip_high(rows[at], rows[at + LANES / 2]);
        }
        EACH (at, LANES) rows[at] = zipped[at];
    }
}

// Each row must have room for whole vectors.
static Matrix transposed(Memory *memory, Matrix matrix) {
    Matrix turned = new_matrix(memory, matrix.columns, matrix.rows);
    for (int row = 0; row < matrix.rows; row += LANES)
        for (int column = 0; column < matrix.columns; column += LANES) {
            Floats square[LANES];
            EACH (at, LANES)
                square[at] =
                    row + at < matrix.rows ? load(row_of(matrix, row + at) + column) : all(0);
            turn_square(square);
            EACH (at, LANES)
                if (column + at < matrix.columns)
                    store(row_of(turned, column + at) + row, square[at]);
        }
    return turned;
}
