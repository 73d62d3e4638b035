// From a text to its windows of records, and from those to its spans.
#pragma once

#include "kernel.h"

// tokens.c
enum { LONGEST_RUN = 64, MOST_ATTACHED = 8, MOST_JOINTS = 16, MOST_GROUPS = 8 };
// A character's kinds are bits, in the order of `_KINDS` in text/tokens.py.
enum {
    SPACE = 1,
    LETTER = 2,
    DIGIT = 4,
    IN_WORD = 8,
    ATTACHED = 16,
    INVISIBLE = 32,
    FLAG_HALF = 64
};

typedef struct {
    const uint32_t *at;
    const uint8_t *kinds;  // By code point.
    int end;
} Text;

typedef struct {
    int64_t start, end;
} Offsets;

// All in tokens.
typedef struct {
    int size, overlap, longest_span, longest_phrase, longest_lent;
} Cutting;

Stretch next_token(Text text, int at);  // It is empty at the text's end.
// Set the flags and marks that depend on a token's neighbours.
void join_words(Word *words, const Offsets *offsets, int count);
void limit_spans(Words window, const Offsets *offsets, Cutting cutting, int32_t *limits);

// stems.c. The letters are in lower case. Gives the stem's length, which is no greater.
int cut_to_stem(char *letters, int length);

// words.c. No token in ASCII is longer.
enum { LONGEST_WORD = (LONGEST_RUN + 1) * (MOST_GROUPS + 1) };
enum { ROWS, NEGATIONS, ABBREVIATIONS, STOP_WORDS, LISTS };

typedef struct {
    const char *at;
    int length;
} Letters;

// A hash table from a word to the number of its line, from 1.
typedef struct {
    const char *lines;
    const int *starts;
    int *slots, mask, count;
} WordList;

typedef struct {
    WordList lists[LISTS];
    bool keeps_case;      // Whether a word's row is first sought as it is spelled.
    WordList common;      // The first of ROWS. A small table is more often in a cache.
    const Word *records;  // Theirs, by their numbers.
    uint32_t remainders[256];
} Lexicon;

void fill_lexicon(Memory *memory, Lexicon *lexicon, const Letters lines[LISTS]);
Word record_of(const Lexicon *lexicon, Letters word);

enum { ONSET = 3, MOST_TERMS = 256 };
// The text is in ASCII and in lower case. Counts its content words, or gives -1 for too many.
int find_terms(const Lexicon *lexicon, Letters text, Term terms[MOST_TERMS]);

// encoding.c. A piece is `text` from `start` on or, if it is lent, all of `text` at `start`.
typedef struct {
    Text text;
    int start, marks, first, last;
    const Stretch *code;
    int stretches;
} Piece;

typedef struct {
    const Piece *pieces;
    int count, first, last;
} Line;

typedef struct {
    const Line *at;
    int count;
} Lines;

typedef struct {
    const Lexicon *lexicon;
    Lines above, lines;
    Cutting cutting;
    bool is_question;
    const Word *foreign;  // The records of its tokens that are not in ASCII, in order.
} Source;

typedef struct {
    Words words;
    const Offsets *offsets;
    const int32_t *limits;  // For each token, the one after the last at which its spans may end.
    Stretch own;            // The tokens at which spans may start.
} Window;

typedef struct {
    const Window *at;
    int count;
} Windows;

typedef void Describe(void *with, const uint32_t *characters, int length, Word *record);
// What these make is in `memory`. What they leave in `work` may be released.
void describe_foreign(Memory *memory, Memory *work, Source *source, Describe *describe, void *with);
Windows encode(Memory *memory, Memory *work, const Source *source);

// finding.c
typedef struct {
    const Source *source;
    Windows windows;  // `at` is NULL until they are needed.
    Memory memory;
} Encoding;

typedef struct {
    Offsets place;
    double log_probability;
} Span;

typedef struct {
    Encoding *question, *context;
    int wanted;  // So many spans have room in `spans`.
    // The rest is the reply, as `Found` of reading/finder.py has it.
    Span *spans;
    int found;
    double log_answerable;
    const char *failure;
} Search;

const char *try_to_encode(Reading *reading, Encoding *encoding);
void search_all(Reading *reading, Search *searches, size_t count, double prior_weight);
