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

// The cosines of the wanted words with the words that were met lately. Most are met many times.
enum { REMEMBERED = 1024 };
typedef struct {
    Matrix wanted;   // Their vectors, transposed.
    Matrix cosines;  // (REMEMBERED, wanted), not yet divided by the wanted vectors' lengths
    int rows[REMEMBERED];
} Remembered;

static void keep_greater(float *most, const float *cosines, int stride) {
    for (int q = 0; q < stride; q += LANES)
        store(most + q, greater(load(most + q), load(cosines + q)));
}

static void find_likest(Memory *memory, const Table *table, Remembered *known, Terms text,
                        float *most) {
    int stride = known->cosines.stride;
    for (int done = 0; done < text.count;) {
        Term unknown[AT_ONCE] = {0};
        Terms some = {unknown, 0};
        for (; done < text.count && some.count < AT_ONCE; done++) {
            int slot = (uint32_t)text.at[done].row % REMEMBERED;
            if (known->rows[slot] != text.at[done].row)
                unknown[some.count++] = text.at[done];
            else if (known->rows[slot])  // Row 0 has no vector.
                keep_greater(most, row_of(known->cosines, slot), stride);
        }
        Mark mark = memory->now;
        float inverses[AT_ONCE];
        Matrix dots = product(memory, vectors_of(memory, table, some, inverses), known->wanted);
        for (int at = 0; at < some.count; at++) {
            int slot = unknown[at].row % REMEMBERED;
            known->rows[slot] = unknown[at].row;
            copy_scaled(row_of(known->cosines, slot), row_of(dots, at), stride, inverses[at]);
            keep_greater(most, row_of(known->cosines, slot), stride);
        }
        release_since(memory, mark);
    }
}

static void compare_terms(Memory *memory, const Table *table, Terms wanted, const Terms *texts,
                          int count, Likeness *found) {
    float inverses[AT_ONCE];
    if (wanted.count < 1 || wanted.count > AT_ONCE) fail(memory, "from 1 to 32 words are compared");
    Remembered known = {transposed(memory, vectors_of(memory, table, wanted, inverses)),
                        unset_matrix(memory, REMEMBERED, wanted.count)};
    for (const Terms *text = texts; text < texts + count; text++, found += wanted.count) {
        float most[AT_ONCE] = {0};
        find_likest(memory, table, &known, *text, most);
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
