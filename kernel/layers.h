// As networks/layers.py. States are (length, width).
#pragma once

#include "products.h"

static const float HIDDEN = -1e30f;
// Attention takes this many queries at a time, so that their weights stay in the nearest cache.
enum { QUERIES_AT_ONCE = 32 };

static void copy_floats(float *to, const float *from, int count) {
    int at = 0;
    for (; at + LANES <= count; at += LANES) store(to + at, load(from + at));
    for (; at < count; at++) to[at] = from[at];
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

static Matrix transposed(Memory *memory, Matrix matrix) {
    Matrix turned = new_matrix(memory, matrix.columns, matrix.rows);
    for (int column = 0; column < matrix.columns; column++)
        for (int row = 0; row < matrix.rows; row++)
            row_of(turned, column)[row] = row_of(matrix, row)[column];
    return turned;
}

// For values up to 0. The least result is far above the denormal numbers, which are slow.
static inline Floats exponential(Floats x) {
    Floats power = greater(times(x, all(1.44269504f)), all(-60));
    Floats whole = nearest(power), part = minus(power, whole);
    // Taylor's series of 2 to the `part`, which is at most a half.
    Floats series = times_plus(all(1.33335581e-3f), part, all(9.61812911e-3f));
    series = times_plus(series, part, all(5.55041087e-2f));
    series = times_plus(series, part, all(2.40226507e-1f));
    series = times_plus(series, part, all(6.93147181e-1f));
    return times_two_to(times_plus(series, part, all(1)), whole);
}

// All of a softmax but its division, for a row whose padding is hidden. Gives the greatest logit.
static inline float exponentiate(float *row, int stride, float *sum) {
    Floats most = all(HIDDEN), sums = all(0);
    for (int at = 0; at < stride; at += LANES) most = greater(most, load(row + at));
    float peak = greatest(most);
    for (int at = 0; at < stride; at += LANES) {
        Floats weights = exponential(minus(load(row + at), all(peak)));
        sums = plus(sums, weights);
        store(row + at, weights);
    }
    *sum = total(sums);
    return peak;
}

static inline void scale_row(float *row, int stride, float factor) {
    for (int at = 0; at < stride; at += LANES) store(row + at, times(load(row + at), all(factor)));
}

// In place, along each row. Where `log_totals` is given, it gets what log-softmax subtracts.
static void softmax(Matrix logits, float *log_totals) {
    for (int row = 0; row < logits.rows; row++)
        for (int at = logits.columns; at < logits.stride; at++) row_of(logits, row)[at] = HIDDEN;
    for (int row = 0; row < logits.rows; row++) {
        float sum, peak = exponentiate(row_of(logits, row), logits.stride, &sum);
        scale_row(row_of(logits, row), logits.stride, 1 / sum);
        if (log_totals) log_totals[row] = peak + logf(sum);
    }
}

static Matrix layer_norm(Memory *memory, Norm norm, Matrix states) {
    Matrix normed = new_matrix(memory, states.rows, states.columns);
    float *means = allocate(memory, sizeof(float) * states.rows);
    float *factors = allocate(memory, sizeof(float) * states.rows);
    float share = 1.0f / states.columns;
    for (int row = 0; row < states.rows; row++) {
        Floats sum = all(0), squares = all(0);
        for (int at = 0; at < states.stride; at += LANES) {
            Floats values = load(row_of(states, row) + at);
            sum = plus(sum, values);
            squares = times_plus(values, values, squares);
        }
        means[row] = total(sum) * share;
        factors[row] = total(squares) * share - means[row] * means[row];
    }
    for (int row = 0; row < states.rows; row++)
        factors[row] = 1 / sqrtf(fabsf(factors[row]) + 1e-5f);
    for (int row = 0; row < states.rows; row++) {
        Floats mean = all(means[row]), factor = all(factors[row]);
        for (int at = 0; at < states.stride; at += LANES) {
            Floats standard = times(minus(load(row_of(states, row) + at), mean), factor);
            store(row_of(normed, row) + at,
                  times_plus(standard, load(norm.gain + at), load(norm.bias + at)));
        }
    }
    return normed;
}

static Matrix depthwise_conv(Memory *memory, Matrix taps, Matrix states) {
    Matrix mixed = new_matrix(memory, states.rows, states.columns);
    int reach = taps.rows / 2;
    for (int row = 0; row < states.rows; row++) {
        int first = row < reach ? reach - row : 0;
        int end = smaller(taps.rows, states.rows - row + reach);
        for (int at = 0; at < states.stride; at += LANES) {
            Floats sum = all(0);
            for (int tap = first; tap < end; tap++)
                sum = times_plus(load(row_of(states, row + tap - reach) + at),
                                 load(row_of(taps, tap) + at), sum);
            store(row_of(mixed, row) + at, sum);
        }
    }
    return mixed;
}

// states += conv(norm(states))
static void add_conv(Memory *memory, Norm norm, const Conv *conv, Matrix states) {
    Mark mark = memory->now;
    Matrix mixed = depthwise_conv(memory, conv->depthwise, layer_norm(memory, norm, states));
    apply_linear(memory, &conv->pointwise, mixed, states, ADD | RELU);
    release_since(memory, mark);
}

// Turn logits into weights that fade with distance. They are left to be divided by their `sums`.
static void weigh_by_distance(Matrix logits, Matrix distances, float scale, float slope,
                              float *sums) {
    for (int row = 0; row < logits.rows; row++) {
        float *own = row_of(logits, row);
        for (int at = 0; at < logits.stride; at += LANES) {
            Floats bias = times(load(row_of(distances, row) + at), all(-slope));
            store(own + at, times_plus(load(own + at), all(scale), bias));
        }
        exponentiate(own, logits.stride, &sums[row]);
    }
}

// One head, whose `size` columns of the queries, keys, values and result begin at `first`.
static void attend(Memory *memory, Matrix projected, Matrix distances, int first, int size,
                   float slope, Matrix attended) {
    Mark mark = memory->now;
    int length = projected.rows, width = attended.columns;
    Matrix keys = transposed(memory, some_columns(projected, width + first, size));
    Matrix values = new_matrix(memory, length, size);
    for (int row = 0; row < length; row++)
        copy_floats(row_of(values, row), row_of(projected, row) + 2 * width + first, size);
    for (int start = 0; start < length; start += QUERIES_AT_ONCE) {
        Mark held = memory->now;
        int count = smaller(QUERIES_AT_ONCE, length - start);
        float sums[QUERIES_AT_ONCE];
        Matrix queries = some_columns(some_rows(projected, start, count), first, size);
        Matrix weights = product(memory, queries, keys);
        weigh_by_distance(weights, some_rows(distances, start, count), 1 / sqrtf((float)size),
                          slope, sums);
        Matrix found = product(memory, weights, values);
        for (int row = 0; row < count; row++) {
            scale_row(row_of(found, row), found.stride, 1 / sums[row]);
            copy_floats(row_of(attended, start + row) + first, row_of(found, row), size);
        }
        release_since(memory, held);
    }
    release_since(memory, mark);
}

// states += attention(norm(states))
static void add_attention(Memory *memory, const Block *block, int heads, Matrix distances,
                          Matrix states) {
    Mark mark = memory->now;
    Matrix normed = layer_norm(memory, block->attention_norm, states);
    Matrix projected = linear(memory, &block->queries_keys_values, normed, SET);
    Matrix attended = normed;  // Its values are no longer needed.
    for (int head = 0, size = states.columns / heads; head < heads; head++) {
        float slope = exp2f(head ? -2 - 4.0f * head / (heads - 1) : -2);
        attend(memory, projected, distances, head * size, size, slope, attended);
    }
    apply_linear(memory, &block->attended, attended, states, ADD);
    release_since(memory, mark);
}

// states += feed_forward(norm(states))
static void add_feed_forward(Memory *memory, const Block *block, Matrix states) {
    Mark mark = memory->now;
    Matrix normed = layer_norm(memory, block->feed_forward_norm, states);
    Matrix hidden = linear(memory, &block->widening, normed, RELU);
    apply_linear(memory, &block->narrowing, hidden, states, ADD);
    release_since(memory, mark);
}
