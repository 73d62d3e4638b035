// The network's inputs, as text/features.py and text/versions/laid_out.py make them.
#pragma once

#include "layers.h"

// Columns of the match features, of which networks/matching.py adds COSINE, and then the layout's.
enum { SAME, BIGRAM = SAME + FORMS, RARE_STEM, SHARES, BEHIND = SHARES + 3, COSINE };
enum { LAYOUT_SHARES = MATCH_FEATURES, BEARING = LAYOUT_SHARES + 5, BEARING_BEHIND, ALL_MATCHES };

typedef struct {
    int *rows, *places;  // Rows of the table, and the place of each token's among them.
    int count, rare;
} Distinct;

typedef struct {
    Words words;
    Matrix features;
} Side;

typedef struct {
    Side question, context;
    Matrix same_stem, cosine;  // (context, question)
} Inputs;

// Which of the question's stems stand where in the window.
typedef struct {
    Matrix counts;   // (context + 1, question): how often each has occurred before each token.
    float *weights;  // Each question token's share of the whole rarity.
    Stretches *stretches;
} Stems;

static float from_half(const uint8_t *bytes) {
    int bits = bytes[0] | bytes[1] << 8, exponent = bits >> 10 & 31, fraction = bits & 1023;
    float value = (float)(exponent ? (int64_t)(fraction + 1024) << (exponent - 1) : fraction);
    return (bits >> 15 ? -value : value) / (1 << 24);
}

static void look_up(const Table *table, size_t row, float *vector) {
    size_t dimensions = table->dimensions;
    if (!table->scales) {
        for (size_t value = 0; value < dimensions; value++)
            vector[value] = from_half(table->codes + 2 * (row * dimensions + value));
        return;
    }
    const uint8_t *codes = table->codes + row * dimensions / 2;
    float scale = table->scales[row];
    size_t at = 0;
    for (; at + LANES <= dimensions; at += LANES)
        store(vector + at, times(levels_of(codes + at / 2, table->levels), all(scale)));
    if (at && at < dimensions) {  // The last vector overlaps the one before.
        at = dimensions - LANES;
        store(vector + at, times(levels_of(codes + at / 2, table->levels), all(scale)));
        return;
    }
    for (; at < dimensions; at++)
        vector[at] = table->levels[at % 2 ? codes[at / 2] & 15 : codes[at / 2] >> 4] * scale;
}

static Matrix look_up_vectors(Memory *memory, const Table *table, const int *rows, int count) {
    // The table is far larger than a cache, so all the rows are sent for before any is needed.
    for (int at = 0, bytes = table->dimensions / 2; table->scales && at < count; at++) {
        fetch(table->scales + rows[at]);
        for (int byte = 0; byte < bytes + CACHE_LINE - 1; byte += CACHE_LINE)
            fetch(table->codes + (size_t)rows[at] * bytes + smaller(byte, bytes - 1));
    }
    Matrix vectors = new_matrix(memory, count, table->dimensions);
    for (int at = 0; at < count; at++) look_up(table, rows[at], row_of(vectors, at));
    return vectors;
}

// List the rows of the words, each once as far as a small hash table can tell, the rare ones first.
static Distinct distinct_rows(Memory *memory, Words words) {
    enum { SLOTS = 1024 };
    Distinct found = {allocate(memory, sizeof(int) * words.count),
                      allocate(memory, sizeof(int) * words.count), 0, 0};
    int latest[SLOTS] = {0};
    for (int is_common = 0; is_common < 2; is_common++) {
        found.rare = found.count;
        for (int at = 0; at < words.count; at++) {
            int row = words.at[at].row, *place = &latest[row % SLOTS];
            if ((row < COMMON_WORDS) != is_common) continue;
            if (!found.count || found.rows[*place] != row)
                found.rows[ *place = found.count++] = row;
            found.places[at] = *place;
        }
    }
    return found;
}

// Each token's affixes, flags, rarity and marks.
static Matrix own_features(Memory *memory, const Network *network, Words words) {
    Matrix features = zeros(memory, words.count, AFFIXES * AFFIX_WIDTH + OWN_FEATURES + MARKS);
    for (int at = 0; at < words.count; at++) {
        const Word *word = &words.at[at];
        float *own = row_of(features, at);
        for (int affix = 0; affix < AFFIXES; affix++, own += AFFIX_WIDTH)
            memcpy(own, network->affixes + word->affixes[affix] * AFFIX_WIDTH,
                   sizeof(float) * AFFIX_WIDTH);
        memcpy(own, word->flags, sizeof word->flags);
        own[FLAGS] = word->rarity;
        for (int mark = 0; mark < MARKS && word->marks >> mark; mark++)
            own[OWN_FEATURES + mark] = (float)(word->marks >> mark & 1);
    }
    return features;
}

static Side side_of(Memory *memory, Words words) {
    return (Side){words, zeros(memory, words.count, ALL_MATCHES)};
}

static bool has_any_form(const Word *one, const Word *other) {
    int same = 0;
    for (int form = 0; form < FORMS; form++) same |= one->forms[form] == other->forms[form];
    return same;
}

static void match_pair(Inputs *inputs, int q, int c) {
    const Word *asked = &inputs->question.words.at[q], *read = &inputs->context.words.at[c];
    Matrix of_question = inputs->question.features, of_context = inputs->context.features;
    for (int form = 0; form < FORMS; form++)
        if (asked->forms[form] == read->forms[form])
            row_of(of_question, q)[SAME + form] = row_of(of_context, c)[SAME + form] = 1;
    if (asked->forms[STEM] != read->forms[STEM]) return;
    row_of(inputs->same_stem, c)[q] = 1;
    row_of(of_question, q)[RARE_STEM] = asked->rarity;
    row_of(of_context, c)[RARE_STEM] = read->rarity;
    if (q && c && row_of(inputs->same_stem, c - 1)[q - 1])
        for (int back = 0; back < 2; back++)
            row_of(of_question, q - back)[BIGRAM] = row_of(of_context, c - back)[BIGRAM] = 1;
}

static void match_words(Inputs *inputs) {
    Words question = inputs->question.words, context = inputs->context.words;
    enum { SLOTS = 2048 };
    bool is_asked[SLOTS] = {false};  // Most tokens share no form with the question.
    for (int q = 0; q < question.count; q++)
        EACH (form, FORMS) is_asked[question.at[q].forms[form] % SLOTS] = true;
    for (int c = 0; c < context.count; c++) {
        bool may_match = false;
        EACH (form, FORMS) may_match |= is_asked[context.at[c].forms[form] % SLOTS];
        for (int q = 0; may_match && q < question.count; q++)
            if (has_any_form(&question.at[q], &context.at[c])) match_pair(inputs, q, c);
    }
}

static Stems count_stems(Memory *memory, const Inputs *inputs, bool with_layout) {
    Words question = inputs->question.words, context = inputs->context.words;
    Stems stems = {zeros(memory, context.count + 1, question.count),
                   zeros(memory, 1, question.count).values,
                   find_stretches(memory, context, with_layout)};
    for (int c = 0; c < context.count; c++)
        for (int q = 0; q < question.count; q += LANES)
            store(row_of(stems.counts, c + 1) + q,
                  plus(load(row_of(stems.counts, c) + q), load(row_of(inputs->same_stem, c) + q)));
    float rarity = 0;
    for (int q = 0; q < question.count; q++) rarity += question.at[q].rarity;
    for (int q = 0; q < question.count; q++)
        stems.weights[q] = question.at[q].rarity / fmaxf(rarity, 1e-6f);
    return stems;
}

// From question token `q` on: 1 where it is in one of token `c`'s stretches of the kinds `kinds`.
static inline Floats found_in(const Stems *stems, int c, unsigned kinds, int q) {
    Floats count = all(0);
    for (int kind = 0; kind < STRETCHES; kind++) {
        if (!(kinds >> kind & 1)) continue;
        Stretch stretch = stems->stretches[c][kind];
        count = plus(count, minus(load(row_of(stems->counts, stretch.end) + q),
                                  load(row_of(stems->counts, stretch.start) + q)));
    }
    return lesser(count, all(1));
}

INLINED bool has_same_stretches(const Stems *stems, int c, unsigned kinds) {
    bool is_same = c > 0;
    EACH (kind, STRETCHES)
        if (is_same && kinds >> kind & 1)
            is_same = !memcmp(&stems->stretches[c][kind], &stems->stretches[c - 1][kind],
                              sizeof(Stretch));
    return is_same;
}

// Give each context token the share of the question in those stretches of its.
INLINED void set_shares(const Stems *stems, unsigned kinds, Matrix features, int column) {
    float share = 0;
    for (int c = 0; c < features.rows; c++) {
        if (!has_same_stretches(stems, c, kinds)) {
            Floats parts = all(0);
            for (int q = 0; q < stems->counts.columns; q += LANES)
                parts = times_plus(found_in(stems, c, kinds, q), load(stems->weights + q), parts);
            share = total(parts);
        }
        row_of(features, c)[column] = share;
    }
}

// Tell each question token whether it is in those stretches of token `c`.
static void set_found(const Stems *stems, int c, unsigned kinds, Matrix features, int column) {
    for (int q = 0; q < features.rows; q += LANES) {
        float found[LANES];
        store(found, found_in(stems, c, kinds, q));
        for (int lane = 0; lane < LANES && q + lane < features.rows; lane++)
            row_of(features, q + lane)[column] = found[lane];
    }
}

// Give the first token with the greatest value in this column, of those without these marks.
static int best_token(Words words, Matrix features, int column, int unwanted) {
    int best = 0;
    float most = -1;
    for (int at = 0; at < words.count; at++)
        if (!(words.at[at].marks & unwanted) && row_of(features, at)[column] > most)
            most = row_of(features, best = at)[column];
    return best;
}

// In the next column, give the question the best token's share, and each token its own less that.
static void compare_with_best(Matrix asked, Matrix read, int column, int best) {
    float share = row_of(read, best)[column];
    for (int q = 0; q < asked.rows; q++) row_of(asked, q)[column + 1] = share;
    for (int c = 0; c < read.rows; c++)
        row_of(read, c)[column + 1] = row_of(read, c)[column] - share;
}

static void add_shares(const Stems *stems, Inputs *inputs) {
    Matrix asked = inputs->question.features, read = inputs->context.features;
    for (int kind = NEAR; kind <= SENTENCE; kind++) {
        set_shares(stems, 1u << kind, read, SHARES + kind);
        int best = best_token(inputs->context.words, read, SHARES + kind, 0);
        set_found(stems, best, 1u << kind, asked, SHARES + kind);
        if (kind == SENTENCE) compare_with_best(asked, read, SHARES + kind, best);
    }
}

static void add_layout(const Stems *stems, Inputs *inputs) {
    const unsigned bearing = 1 << LABEL | 1 << LEAD | 1 << HEADING | 1 << ABOVE | 1 << SENTENCE;
    Matrix asked = inputs->question.features, read = inputs->context.features;
    set_shares(stems, bearing, read, BEARING);
    int best = best_token(inputs->context.words, read, BEARING, LENT);
    set_found(stems, best, bearing, asked, BEARING);
    compare_with_best(asked, read, BEARING, best);
    for (int kind = LINE; kind <= ABOVE; kind++) {
        set_shares(stems, 1u << kind, read, LAYOUT_SHARES + kind - LINE);
        set_found(stems, best, 1u << kind, asked, LAYOUT_SHARES + kind - LINE);
    }
}

// Give (context, question) for the context's distinct words and each of the question's tokens.
static Matrix cosines_of(Memory *memory, Embedded question, Embedded context) {
    Matrix asked = new_matrix(memory, question.words.count, question.vectors.columns);
    float *lengths = zeros(memory, 1, asked.rows).values;
    for (int q = 0; q < asked.rows; q++) {
        copy_floats(row_of(asked, q), row_of(question.vectors, question.places[q]), asked.stride);
        lengths[q] = question.lengths[question.places[q]];
    }
    Matrix cosine = product(memory, context.vectors, transposed(memory, asked));
    for (int c = 0; c < cosine.rows; c++)
        for (int q = 0; q < cosine.stride; q += LANES) {
            Floats both = times_plus(load(lengths + q), all(context.lengths[c]), all(1e-6f));
            store(row_of(cosine, c) + q, divided(load(row_of(cosine, c) + q), both));
        }
    return cosine;
}

// As compare_vectors in networks/matching.py.
static void compare_vectors(Memory *memory, Embedded question, Embedded context, Inputs *inputs) {
    Matrix cosine = inputs->cosine = new_matrix(memory, context.words.count, question.words.count);
    Matrix distinct = cosines_of(memory, question, context);
    float *padding = zeros(memory, 1, cosine.columns).values;
    float *in_context = zeros(memory, 1, cosine.columns).values;
    for (int q = 0; q < cosine.stride; q++)
        padding[q] = q < cosine.columns ? 0 : HIDDEN, in_context[q] = HIDDEN;
    for (int c = 0; c < cosine.rows; c++) {
        Floats most = all(HIDDEN);
        for (int q = 0; q < cosine.stride; q += LANES) {
            Floats own = load(row_of(distinct, context.places[c]) + q);
            store(row_of(cosine, c) + q, own);
            store(in_context + q, greater(own, load(in_context + q)));
            most = greater(most, plus(own, load(padding + q)));
        }
        row_of(inputs->context.features, c)[COSINE] = greatest(most);
    }
    for (int q = 0; q < cosine.columns; q++)
        row_of(inputs->question.features, q)[COSINE] = in_context[q];
}

static Inputs inputs_of(Memory *memory, const Network *network, Embedded question,
                        Embedded context) {
    Inputs inputs = {.question = side_of(memory, question.words),
                     .context = side_of(memory, context.words),
                     .same_stem = zeros(memory, context.words.count, question.words.count)};
    match_words(&inputs);
    Stems stems = count_stems(memory, &inputs, network->settings.sees_layout);
    add_shares(&stems, &inputs);
    if (network->settings.sees_layout) add_layout(&stems, &inputs);
    compare_vectors(memory, question, context, &inputs);
    return inputs;
}
