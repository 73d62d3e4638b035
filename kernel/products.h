// Matrix products, in float32, int16 and int8, a tile of registers at a time.
#pragma once

#include "lanes.h"

// What becomes of a product before it is stored.
typedef enum { SET = 0, ADD = 1, RELU = 2 } Ending;

typedef struct {
    Matrix matrix;
    const float *bias;
    int ending;
} Output;

// The left side of a product in float32. It is read value by value, so it may lie either way round.
typedef struct {
    const float *values;
    size_t row_step, column_step;
} Left;

static Left as_left(Matrix matrix) { return (Left){matrix.values, matrix.stride, 1}; }

static Left turned_left(Matrix matrix) { return (Left){matrix.values, 1, matrix.stride}; }

// Rows are interleaved, so that a tile finds all its codes by one pointer.
typedef struct {
    uint8_t *codes;  // (rows / INT8_ROWS, stride / PANEL, INT8_ROWS, PANEL)
    float *scales;   // Of each row.
    int stride;
} Quantised;

INLINED uint8_t *first_code(Quantised states, size_t row) {
    size_t within = row % INT8_ROWS;
    return states.codes + (row - within) * states.stride + within * PANEL;
}

// clang-format off
// Cover `out` with tiles of ROWS by VECTORS, and smaller ones at its edges. A tile's rows past
// the end are worked out from anything, and are not stored.
#define TILE_ROWS(tile, ROWS, VECTORS, ...)                                      \
    for (int row = 0; row < out.matrix.rows; row += ROWS) {                      \
        if (out.matrix.rows - row > ROWS / 2)                                    \
            tile(__VA_ARGS__, out, row, column, ROWS, VECTORS);                  \
        else                                                                     \
            tile(__VA_ARGS__, out, row, column, ROWS / 2, VECTORS);              \
    }
#define TILES(tile, ROWS, VECTORS, ...)                                          \
    for (int column = 0; column < out.matrix.stride; column += VECTORS * LANES) { \
        int vectors = (out.matrix.stride - column) / LANES;                      \
        if (vectors >= VECTORS) TILE_ROWS(tile, ROWS, VECTORS, __VA_ARGS__)      \
        else if (VECTORS > 2 && vectors == 2) TILE_ROWS(tile, ROWS, 2, __VA_ARGS__) \
        else TILE_ROWS(tile, ROWS, 1, __VA_ARGS__)                               \
    }
// clang-format on

INLINED void finish(Output out, int row, int column, Floats product) {
    float *place = row_of(out.matrix, row) + column;
    if (out.ending & RELU) product = greater(product, all(0));
    store(place, out.ending & ADD ? plus(product, load(place)) : product);
}

INLINED Floats bias_at(Output out, int column) {
    return out.bias ? load(out.bias + column) : all(0);
}

// With `in_pairs`, each value of both sides is two in int16, and there is no bias.
INLINED void float_tile(Left left, Matrix right, bool in_pairs, Output out, int row, int column,
                        int height, int vectors) {
    Floats sums[FLOAT_ROWS][FLOAT_VECTORS];
    Ints whole[FLOAT_ROWS][FLOAT_VECTORS];
    const float *rows[FLOAT_ROWS];
    EACH (r, height) {
        rows[r] = left.values + smaller(row + r, out.matrix.rows - 1) * left.row_step;
        EACH (v, vectors) sums[r][v] = bias_at(out, column + v * LANES), whole[r][v] = all_ints(0);
    }
    const float *weights = right.values + column;
    for (size_t at = 0, end = right.rows * left.column_step; at < end; at += left.column_step) {
        EACH (r, height)
            EACH (v, vectors) {
                Floats one = all(rows[r][at]), other = load(weights + v * LANES);
                if (in_pairs)
                    whole[r][v] = plus_pairs(whole[r][v], one, other);
                else
                    sums[r][v] = times_plus(one, other, sums[r][v]);
            }
        weights += right.stride;
    }
    EACH (r, height) {
        if (row + r >= out.matrix.rows) break;
        EACH (v, vectors)
            finish(out, row + r, column + v * LANES,
                   in_pairs ? as_floats(whole[r][v]) : sums[r][v]);
    }
}

APART void multiply(Left left, Matrix right, Output out) {
    TILES(float_tile, FLOAT_ROWS, FLOAT_VECTORS, left, right, false)
}

// Each row of `pairs` has two of a matrix, in int16. Their products take half the time of floats'.
typedef struct {
    Matrix pairs;
    float unit;
} Paired;

// The largest value for which a sum of so many products fits 32 bits.
static float room_for(int products) { return fminf(46000 / sqrtf(products + 1.0f), 32000); }

// Each row must have room for whole vectors.
static Paired paired_rows(Memory *memory, Matrix matrix) {
    Matrix pairs = new_matrix(memory, (matrix.rows + 1) / 2, matrix.columns);
    Floats most = all(1e-20f), other = most;
    for (int row = 0; row < matrix.rows; row += 2)
        for (int at = 0, next = smaller(row + 1, matrix.rows - 1); at < matrix.columns;
             at += LANES) {
            most = greater(most, magnitude(load(row_of(matrix, row) + at)));
            other = greater(other, magnitude(load(row_of(matrix, next) + at)));
        }
    float unit = greatest(greater(most, other)) / room_for(matrix.rows);
    for (int row = 0; row < matrix.rows; row += 2)
        for (int at = 0; at < matrix.columns; at += LANES) {
            Floats high = row + 1 < matrix.rows ? load(row_of(matrix, row + 1) + at) : all(0);
            store(row_of(pairs, row / 2) + at,
                  as_pairs(times(load(row_of(matrix, row) + at), all(1 / unit)),
                           times(high, all(1 / unit))));
        }
    return (Paired){pairs, unit};
}

APART void multiply_pairs(Left left, Matrix right, Matrix to) {
    Output out = {to, NULL, SET};
    TILES(float_tile, FLOAT_ROWS, FLOAT_VECTORS, left, right, true)
}

static Matrix product(Memory *memory, Matrix left, Matrix right) {
    Matrix out = unset_matrix(memory, left.rows, right.columns);
    multiply(as_left(left), right, (Output){out, NULL, SET});
    return out;
}

// Each row has its own scale, so one large state costs the other tokens no precision.
INLINED void quantise_rows(Matrix states, Quantised rounded, int stride) {
    for (int first = 0; first < states.rows; first += LANES) {
        int count = smaller(LANES, states.rows - first);
        Floats largest[LANES];
        for (int row = 0; row < LANES; row++) {
            Floats most = all(1e-20f);
            for (int at = 0; row < count && at < stride; at += LANES)
                most = greater(most, magnitude(load(row_of(states, first + row) + at)));
            largest[row] = most;
        }
        float factors[LANES], *scales = rounded.scales + first;
        store(scales, times(each_reduced(largest, greater), all(1.0f / 127)));
        store(factors, divided(all(1), load(scales)));
        for (int row = 0; row < count; row++) {
            const float *own = row_of(states, first + row);
            Floats factor = all(factors[row]);
            uint8_t *codes = first_code(rounded, first + row);
            for (int at = 0; at < stride; at += PANEL)
                store_codes(codes + at * INT8_ROWS, own + at, factor);
        }
    }
}

static Quantised quantised(Memory *memory, Matrix states) {
    Quantised rounded = {allocate(memory, (size_t)(states.rows + INT8_ROWS) * states.stride),
                         allocate(memory, sizeof(float) * (states.rows + LANES)), states.stride};
    WITH_STRIDE(quantise_rows, states.stride, states, rounded);
    return rounded;
}

INLINED void int8_tile(Quantised left, const Linear *layer, Output out, int row, int column,
                       int height, int vectors) {
    Ints sums[INT8_ROWS][INT8_VECTORS];
    const int8_t *weights[INT8_VECTORS];
    EACH (v, vectors) {
        size_t at = column + v * LANES;
        weights[v] = layer->codes + at / PANEL * PANEL * left.stride + at % PANEL * GROUP;
        EACH (r, height) sums[r][v] = CODE_OFFSET ? load_ints(layer->offsets + at) : all_ints(0);
    }
    const uint8_t *codes = first_code(left, row);
    for (int done = 0; done < left.stride; done += PANEL, codes += INT8_ROWS * PANEL) {
        EACH (step, PANEL / DOTTED)
            EACH (r, height)
                EACH (v, vectors)
                    sums[r][v] = plus_dots(sums[r][v], codes + r * PANEL + step * DOTTED,
                                           weights[v] + step * DOTTED * PANEL);
        EACH (v, vectors) weights[v] += PANEL * PANEL;
    }
    EACH (v, vectors) {
        int at = column + v * LANES;
        Floats scales = load(layer->scales + at), bias = bias_at(out, at);
        EACH (r, height) {
            if (row + r >= out.matrix.rows) break;
            Floats scale = times(scales, all(left.scales[row + r]));
            finish(out, row + r, at, times_plus(as_floats(sums[r][v]), scale, bias));
        }
    }
}

APART void multiply_int8(Quantised left, const Linear *layer, Output out) {
    TILES(int8_tile, INT8_ROWS, INT8_VECTORS, left, layer)
}

static void apply_linear(Memory *memory, const Linear *layer, Matrix states, Matrix to,
                         int ending) {
    Mark mark = memory->now;
    Output out = {to, layer->bias, ending};
    if (layer->codes)
        multiply_int8(quantised(memory, states), layer, out);
    else
        multiply(as_left(states), layer->weights, out);
    release_since(memory, mark);
}

static Matrix linear(Memory *memory, const Linear *layer, Matrix states, int ending) {
    Matrix out = unset_matrix(memory, states.rows, layer->outputs);
    apply_linear(memory, layer, states, out, ending);
    return out;
}
