// As networks/layers.py. States are (length, width).
#pragma once

#include "products.h"

static const float HIDDEN = -1e30f, LOG2_E = 1.44269504f, ACROSS = 8;
// Steps take this many tokens at a time, so that what lies between them stays in the nearest cache.
enum { AT_ONCE = 32 };

static Matrix rows_from(Matrix matrix, int first) {
    return some_rows(matrix, first, smaller(AT_ONCE, matrix.rows - first));
}

static void copy_floats(float *to, const float *from, int count) {
    int at = 0;
    for (; at + LANES <= count; at += LANES) store(to + at, load(from + at));
    for (; at < count; at++) to[at] = from[at];
}

static void copy_scaled(float *to, const float *from, int count, float factor) {
    int at = 0;
    for (; at + LANES <= count; at += LANES) store(to + at, times(load(from + at), all(factor)));
    for (; at < count; at++) to[at] = from[at] * factor;
}

// Both have padding up to a whole vector.
static float dot(const float *one, const float *other, int count) {
    Floats sum = all(0);
    for (int at = 0; at < count; at += LANES)
        sum = times_plus(load(one + at), load(other + at), sum);
    return total(sum);
}

// A view for reading only: what lies beyond its columns is not padding.
static Matrix some_columns(Matrix matrix, int first, int count) {
    return (Matrix){matrix.values + first, matrix.rows, count, matrix.stride};
}

// For powers up to 0. The least result is far above the denormal numbers, which are slow.
static inline Floats two_to(Floats power) {
    power = greater(power, all(-60));
    Floats whole = nearest(power), part = minus(power, whole);
    // Taylor's series of 2 to the `part`, which is at most a half.
    Floats series = times_plus(all(1.33335581e-3f), part, all(9.61812911e-3f));
    series = times_plus(series, part, all(5.55041087e-2f));
    series = times_plus(series, part, all(2.40226507e-1f));
    series = times_plus(series, part, all(6.93147181e-1f));
    return times_two_to(times_plus(series, part, all(1)), whole);
}

// In place, along each row. Where `log_totals` is given, it gets what log-softmax subtracts.
static void softmax(Matrix logits, float *log_totals) {
    for (int row = 0; row < logits.rows; row++)
        for (int at = logits.columns; at < logits.stride; at++) row_of(logits, row)[at] = HIDDEN;
    for (int row = 0; row < logits.rows; row++) {
        float *own = row_of(logits, row);
        Floats most = all(HIDDEN), sums = all(0);
        for (int at = 0; at < logits.stride; at += LANES) most = greater(most, load(own + at));
        float peak = greatest(most);
        for (int at = 0; at < logits.stride; at += LANES) {
            Floats weights = two_to(times(minus(load(own + at), all(peak)), all(LOG2_E)));
            sums = plus(sums, weights);
            store(own + at, weights);
        }
        copy_scaled(own, own, logits.stride, 1 / total(sums));
        if (log_totals) log_totals[row] = peak + logf(total(sums));
    }
}

INLINED void norm_rows(Norm norm, Matrix states, Matrix normed, int stride) {
    Floats share = all(1.0f / states.columns);
    for (int first = 0; first < states.rows; first += LANES) {
        int count = smaller(LANES, states.rows - first);
        Floats sums[LANES], squares[LANES];
        for (int row = 0; row < LANES; row++) {
            Floats sum = all(0), square = all(0);
            for (int at = 0; row < count && at < stride; at += LANES) {
                Floats values = load(row_of(states, first + row) + at);
                sum = plus(sum, values);
                square = times_plus(values, values, square);
            }
            sums[row] = sum, squares[row] = square;
        }
        Floats mean = times(each_reduced(sums, plus), share);
        Floats variance = minus(times(each_reduced(squares, plus), share), times(mean, mean));
        float means[LANES], factors[LANES];
        store(means, mean);
        store(factors, divided(all(1), root(plus(magnitude(variance), all(1e-5f)))));
        for (int row = 0; row < count; row++) {
            const float *own = row_of(states, first + row);
            Floats centre = all(means[row]), factor = all(factors[row]);
            for (int at = 0; at < stride; at += LANES)
                store(row_of(normed, first + row) + at,
                      times_plus(times(minus(load(own + at), centre), factor), load(norm.gain + at),
                                 load(norm.bias + at)));
        }
    }
}

static void norm_into(Norm norm, Matrix states, Matrix normed) {
    WITH_STRIDE(norm_rows, states.stride, norm, states, normed);
}

static Matrix layer_norm(Memory *memory, Norm norm, Matrix states) {
    Matrix normed = new_matrix(memory, states.rows, states.columns);
    norm_into(norm, states, normed);
    return normed;
}

// Each row becomes a mix of itself and the `taps - 1` that follow it.
INLINED void mix_rows(Matrix weights, Matrix states, int taps) {
    for (int at = 0; at < states.stride; at += LANES) {
        Floats own[ENCODER_TAPS], held[ENCODER_TAPS];
        EACH (tap, taps) own[tap] = load(row_of(weights, tap) + at);
        EACH (tap, taps - 1) held[tap + 1] = load(row_of(states, tap) + at);
        for (int row = 0; row + taps <= states.rows; row++) {
            EACH (tap, taps - 1) held[tap] = held[tap + 1];
            held[taps - 1] = load(row_of(states, row + taps - 1) + at);
            Floats sum = times(held[0], own[0]);
            EACH (tap, taps - 1) sum = times_plus(held[tap + 1], own[tap + 1], sum);
            store(row_of(states, row) + at, sum);
        }
    }
}

// states += conv(norm(states))
static void add_conv(Memory *memory, Norm norm, const Conv *conv, Matrix states) {
    Mark mark = memory->now;
    int reach = conv->depthwise.rows / 2;
    Matrix padded = new_matrix(memory, states.rows + 2 * reach, states.columns);
    memset(padded.values, 0, sizeof(float) * reach * padded.stride);
    memset(row_of(padded, reach + states.rows), 0, sizeof(float) * reach * padded.stride);
    norm_into(norm, states, some_rows(padded, reach, states.rows));
    if (conv->depthwise.rows == ENCODER_TAPS)
        mix_rows(conv->depthwise, padded, ENCODER_TAPS);
    else
        mix_rows(conv->depthwise, padded, BLOCK_TAPS);
    apply_linear(memory, &conv->pointwise, some_rows(padded, 0, states.rows), states, ADD | RELU);
    release_since(memory, mark);
}

// Tokens on one side are as far apart as their places, and those on different sides are ACROSS.
typedef struct {
    const float *places, *sides;  // A side is 0 for the `leading` tokens and 1 for the rest.
    int leading;
} Positions;

// Turn (keys, queries) logits into weights, as powers of 2 that fade with distance. The queries
// begin at token `first`. Each has a lane of its own, whose weights are left to be multiplied by
// its share.
static void weigh_by_distance(Matrix logits, Positions positions, int first, float scale,
                              float slope, float *shares) {
    for (int q = 0; q < logits.columns; q += LANES) {
        Floats place = load(positions.places + first + q), most = all(HIDDEN), sum = all(0);
        for (int side = 0, key = 0; side < 2; side++) {
            Floats is_across = magnitude(minus(load(positions.sides + first + q), all(side)));
            Floats fixed = times(is_across, all(-slope * ACROSS));
            Floats fading = times(minus(is_across, all(1)), all(slope));
            for (; key < (side ? logits.rows : positions.leading); key++) {
                float *own = row_of(logits, key) + q;
                Floats distance = magnitude(minus(place, all(positions.places[key])));
                Floats logit =
                    times_plus(load(own), all(scale), times_plus(distance, fading, fixed));
                most = greater(most, logit);
                store(own, logit);
            }
        }
        for (int key = 0; key < logits.rows; key++) {
            Floats weight = two_to(minus(load(row_of(logits, key) + q), most));
            sum = plus(sum, weight);
            store(row_of(logits, key) + q, weight);
        }
        store(shares + q, divided(all(1), sum));
    }
}

// One head, whose `size` columns of the keys, values and result begin at `first`.
static void attend(Memory *memory, Matrix queries, Matrix projected, Positions positions, int first,
                   int size, float slope, Matrix attended) {
    Mark mark = memory->now;
    int length = projected.rows, width = attended.columns;
    Matrix keys = some_columns(projected, width + first, size);
    Matrix values = new_matrix(memory, length, size);
    for (int row = 0; row < length; row++)
        copy_floats(row_of(values, row), row_of(projected, row) + 2 * width + first, size);
    for (int start = 0; start < length; start += AT_ONCE) {
        Mark held = memory->now;
        int count = smaller(AT_ONCE, length - start);
        float shares[AT_ONCE];
        Matrix weights =
            product(memory, keys, some_columns(some_rows(queries, first, size), start, count));
        weigh_by_distance(weights, positions, start, LOG2_E / sqrtf((float)size), slope * LOG2_E,
                          shares);
        Matrix found = new_matrix(memory, count, size);
        multiply(turned_left(weights), values, (Output){found, NULL, SET});
        for (int row = 0; row < count; row++)
            copy_scaled(row_of(attended, start + row) + first, row_of(found, row), size,
                        shares[row]);
        release_since(memory, held);
    }
    release_since(memory, mark);
}

// states += attention(norm(states))
static void add_attention(Memory *memory, const Block *block, int heads, Positions positions,
                          Matrix states) {
    Mark mark = memory->now;
    int size = states.columns / heads;
    Matrix normed = layer_norm(memory, block->attention_norm, states);
    Matrix projected = linear(memory, &block->queries_keys_values, normed, SET);
    Matrix queries = transposed(memory, some_columns(projected, 0, states.columns));
    Matrix attended = normed;  // Its values are no longer needed.
    for (int head = 0; head < heads; head++) {
        float slope = exp2f(head ? -2 - 4.0f * head / (heads - 1) : -2);
        attend(memory, queries, projected, positions, head * size, size, slope, attended);
    }
    apply_linear(memory, &block->attended, attended, states, ADD);
    release_since(memory, mark);
}

// states += feed_forward(norm(states))
static void add_feed_forward(Memory *memory, const Block *block, Matrix states) {
    Mark mark = memory->now;
    for (int first = 0; first < states.rows; first += AT_ONCE) {
        Matrix normed = layer_norm(memory, block->feed_forward_norm, rows_from(states, first));
        Matrix hidden = linear(memory, &block->widening, normed, RELU);
        apply_linear(memory, &block->narrowing, hidden, rows_from(states, first), ADD);
        release_since(memory, mark);
    }
}
