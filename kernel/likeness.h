// As `_likeness` in documents/ranking/matcher.py.
#pragma once

#include "inputs.h"

// Give up to AT_ONCE terms' vectors, and one over their lengths.
static Matrix vectors_of(Memory *memory, const Table *table, Terms terms, float *inverses) {
    int rows[AT_ONCE] = {0};
    for (int at = 0; at < terms.count; at++) {
        rows[at] = terms.at[at].row;
        if (rows[at] < 0 || rows[at] >= table->rows) fail(memory, "a term's row is out of range");
    }
    Matrix vectors = look_up_vectors(memory, table, rows, terms.count);
    for (int at = 0; at < terms.count; at++)
        inverses[at] =
            1 / sqrtf(dot(row_of(vectors, at), row_of(vectors, at), vectors.columns) + 1e-12f);
    return vectors;
}

// `asked` is the wanted words' vectors, transposed.
static void find_likest(Memory *memory, const Table *table, Matrix asked, Terms text, float *most) {
    for (int first = 0; first < text.count; first += AT_ONCE) {
        Mark mark = memory->now;
        Terms some = {text.at + first, smaller(AT_ONCE, text.count - first)};
        float inverses[AT_ONCE];
        Matrix dots = product(memory, vectors_of(memory, table, some, inverses), asked);
        for (int at = 0; at < some.count; at++)
            for (int q = 0; q < dots.stride; q += LANES)
                store(most + q, greater(load(most + q),
                                        times(load(row_of(dots, at) + q), all(inverses[at]))));
        release_since(memory, mark);
    }
}

static void compare_terms(Memory *memory, const Table *table, Terms wanted, const Terms *texts,
                          int count, Likeness *found) {
    float inverses[AT_ONCE];
    if (wanted.count < 1 || wanted.count > AT_ONCE) fail(memory, "from 1 to 32 words are compared");
    Matrix asked = transposed(memory, vectors_of(memory, table, wanted, inverses));
    for (const Terms *text = texts; text < texts + count; text++, found += wanted.count) {
        float most[AT_ONCE] = {0};
        find_likest(memory, table, asked, *text, most);
        for (int q = 0; q < wanted.count; q++)
            found[q] = (Likeness){.cosine = most[q] * inverses[q]};
        for (const Term *term = text->at; term < text->at + text->count; term++)
            for (int q = 0; q < wanted.count; q++) {
                if (term->onset == wanted.at[q].onset) found[q].has_onset = 1;
                if (term->stem != wanted.at[q].stem) continue;
                found[q].has_stem = found[q].cosine = 1;
                if (q && term > text->at && term[-1].stem == wanted.at[q - 1].stem)
                    found[q].is_paired = found[q - 1].is_paired = 1;
            }
    }
}
