// Matrix products, in float32 and in int8, a tile of registers at a time.
#pragma once

// A tile's loops unroll, and its sums stay in registers, only where its width is a constant.
#ifdef _MSC_VER
#define INLINED static __forceinline
#define UNROLLED
#else
#define INLINED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#endif

// What becomes of a product before it is stored.
typedef enum { SET = 0, ADD = 1, RELU = 2 } Ending;

typedef struct {
    Matrix matrix;
    const float *bias;
    int ending;
} Output;

typedef struct {
    uint8_t *codes;  // (rows, stride)
    float *scales;   // Of each row.
    int rows, stride;
} Quantised;

INLINED void finish(Output out, int row, int column, Floats product) {
    float *place = row_of(out.matrix, row) + column;
    if (out.bias) product = plus(product, load(out.bias + column));
    if (out.ending & RELU) product = greater(product, all(0));
    store(place, out.ending & ADD ? plus(product, load(place)) : product);
}

// In both kinds of tile, a row past the end repeats the last one, and is not stored.
INLINED void float_tile(Matrix left, Matrix right, Output out, int row, int column, int vectors) {
    Floats sums[FLOAT_ROWS][2];
    const float *rows[FLOAT_ROWS];
    for (int r = 0; r < FLOAT_ROWS; r++) {
        rows[r] = row_of(left, smaller(row + r, left.rows - 1));
        sums[r][0] = sums[r][1] = all(0);
    }
    const float *weights = right.values + column;
    for (size_t at = 0; at < (size_t)right.rows; at++, weights += right.stride)
        for (int r = 0; r < FLOAT_ROWS; r++)
            for (int v = 0; v < vectors; v++)
                sums[r][v] = times_plus(all(rows[r][at]), load(weights + v * LANES), sums[r][v]);
    UNROLLED
    for (int r = 0; r < FLOAT_ROWS; r++)
        for (int v = 0; v < vectors; v++)
            if (row + r < left.rows) finish(out, row + r, column + v * LANES, sums[r][v]);
}

static void multiply(Matrix left, Matrix right, Output out) {
    for (int column = 0; column < right.stride; column += 2 * LANES)
        for (int row = 0; row < left.rows; row += FLOAT_ROWS) {
            if (column + LANES < right.stride)
                float_tile(left, right, out, row, column, 2);
            else
                float_tile(left, right, out, row, column, 1);
        }
}

static Matrix product(Memory *memory, Matrix left, Matrix right) {
    Matrix out = new_matrix(memory, left.rows, right.columns);
    multiply(left, right, (Output){out, NULL, SET});
    return out;
}

// Each row has its own scale, so one large state costs the other tokens no precision.
static Quantised quantised(Memory *memory, Matrix states) {
    Quantised rounded = {allocate(memory, (size_t)states.rows * states.stride),
                         allocate(memory, sizeof(float) * states.rows), states.rows, states.stride};
    for (int row = 0; row < states.rows; row++) {
        Floats largest = all(1e-20f);
        for (int at = 0; at < states.stride; at += LANES)
            largest = greater(largest, magnitude(load(row_of(states, row) + at)));
        rounded.scales[row] = greatest(largest) * (1.0f / 127);
    }
    for (int row = 0; row < states.rows; row++) {
        Floats factor = all(1 / rounded.scales[row]);
        uint8_t *codes = rounded.codes + (size_t)row * states.stride;
        for (int at = 0; at < states.stride; at += LANES)
            store_codes(codes + at,
                        times_plus(load(row_of(states, row) + at), factor, all(CODE_OFFSET)));
    }
    return rounded;
}

INLINED Ints group_in_every_lane(const uint8_t *codes) {
    int32_t group;
    memcpy(&group, codes, GROUP);
    return all_ints(group);
}

INLINED void int8_tile(Quantised left, const Linear *layer, Output out, int row, int column,
                       int vectors) {
    size_t groups = (layer->inputs + GROUP - 1) / GROUP;
    Ints sums[INT8_ROWS][2];
    const uint8_t *rows[INT8_ROWS];
    const int8_t *weights[2];
    for (int r = 0; r < INT8_ROWS; r++) {
        rows[r] = left.codes + (size_t)smaller(row + r, left.rows - 1) * left.stride;
        sums[r][0] = sums[r][1] = all_ints(0);
    }
    for (int v = 0, at = column; v < vectors; v++, at += LANES)
        weights[v] = layer->codes + (at / PANEL * groups * PANEL + at % PANEL) * GROUP;
    for (size_t at = 0; at < groups * GROUP; at += GROUP)
        for (int r = 0; r < INT8_ROWS; r++)
            for (int v = 0; v < vectors; v++)
                sums[r][v] = plus_dots(sums[r][v], group_in_every_lane(rows[r] + at),
                                       load_ints(weights[v] + at * PANEL));
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        int at = column + v * LANES;
        Floats scales = load(layer->scales + at);
        Floats offsets = times(as_floats(load_ints(layer->sums + at)), all(CODE_OFFSET));
        UNROLLED
        for (int r = 0; r < INT8_ROWS; r++) {
            if (row + r >= left.rows) continue;
            Floats whole = minus(as_floats(sums[r][v]), offsets);
            finish(out, row + r, at, times(whole, times(scales, all(left.scales[row + r]))));
        }
    }
}

static void multiply_int8(Quantised left, const Linear *layer, Output out) {
    for (int column = 0; column < out.matrix.stride; column += 2 * LANES)
        for (int row = 0; row < left.rows; row += INT8_ROWS) {
            if (column + LANES < out.matrix.stride)
                int8_tile(left, layer, out, row, column, 2);
            else
                int8_tile(left, layer, out, row, column, 1);
        }
}

static void apply_linear(Memory *memory, const Linear *layer, Matrix states, Matrix to,
                         int ending) {
    Mark mark = memory->now;
    Output out = {to, layer->bias, ending};
    if (layer->codes)
        multiply_int8(quantised(memory, states), layer, out);
    else
        multiply(states, layer->weights, out);
    release_since(memory, mark);
}

static Matrix linear(Memory *memory, const Linear *layer, Matrix states, int ending) {
    Matrix out = new_matrix(memory, states.rows, layer->outputs);
    apply_linear(memory, layer, states, out, ending);
    return out;
}
