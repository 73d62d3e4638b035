// From a text to its spans, by the compact network of networks/compact.py.
//
// module.c is the way in from Python. encoding.c makes a text into windows of records, loading.c
// lays the weights out, reading.c takes a window through the network, and finding.c chooses spans.
// Each of avx512.c, avx2.c and neon.c defines the same few vector primitives and then includes
// compact.h, so the network is written once and compiled for each.
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// As in text/lexicon.py, text/features.py and text/versions/laid_out.py.
enum { AFFIXES = 3, AFFIX_BUCKETS = 4096, FLAGS = 10, FORMS = 4 };
enum { EXACT, LOWER_CASE, STEM, BEGINNING };
enum { JOINED = FLAGS - 2, STARTS_SENTENCE };
// A token's features and its layout features each begin with those that are its own. The rest say
// how it matches the other side.
enum { OWN_FEATURES = FLAGS + 1, MATCH_FEATURES = 11, MARKS = 15, LAYOUT_MATCHES = 7 };

// As in text/marks.py.
enum {
    STARTS_LINE = 1 << 0,
    STARTS_BLOCK = 1 << 2,
    IN_ITEM = 1 << 4,
    IN_LABEL = 1 << 6,
    STARTS_VALUE = 1 << 7,
    IN_VALUE = 1 << 8,
    IN_ROW = 1 << 9,
    IN_CODE = 1 << 10,
    IN_HEADING = 1 << 11,
    IN_TITLE = 1 << 12,
    LENT = 1 << 13,
    HELD = 1 << 14,
};

// As in networks/compact.py and networks/skimmer.py.
enum { AFFIX_WIDTH = 12, ENCODER_CONVS = 2, ENCODER_TAPS = 7, BLOCK_TAPS = 5 };
enum { POOLED = 32, COVERAGES = 8, JUDGE_WIDTH = 48 };
enum { DESCRIBED = 2 * POOLED + COVERAGES };

// So many of the table's rows are about four words in five of English.
enum { COMMON_WORDS = 2048 };

// Rows are padded to whole panels of this many columns, and int8 sums take this many at a time.
enum { PANEL = 16, GROUP = 4, CACHE_LINE = 64 };
// Within these limits, every count of elements fits an int.
enum { MOST_TOKENS = 4096, MOST_WIDTH = 4096, MOST_BLOCKS = 256 };

// A token's record: lexicon.WORD.
typedef struct {
    int32_t row;
    uint32_t forms[FORMS];
    int32_t affixes[AFFIXES];
    float rarity;
    float flags[FLAGS];
    uint8_t characters[16], is_stop, is_abbreviation, is_closer, is_colon;
    uint16_t marks;
} Word;
_Static_assert(sizeof(Word) == 100 && offsetof(Word, rarity) == 32 && offsetof(Word, marks) == 96,
               "Word must be laid out as lexicon.WORD is");

typedef struct {
    const Word *at;
    int count;
} Words;

// The columns from `columns` up to `stride` are padding, and hold zeros.
typedef struct {
    float *values;
    int rows, columns, stride;
} Matrix;

static inline float *row_of(Matrix matrix, int row) {
    return matrix.values + (size_t)row * matrix.stride;
}

static inline Matrix some_rows(Matrix matrix, int first, int count) {
    return (Matrix){row_of(matrix, first), count, matrix.columns, matrix.stride};
}

static inline int smaller(int one, int other) { return one < other ? one : other; }

static inline int stride_of(int columns) { return (columns + PANEL - 1) / PANEL * PANEL; }

static inline int32_t group_at(const uint8_t *codes) {
    int32_t group;
    memcpy(&group, codes, GROUP);
    return group;
}

static inline bool starts_sentence(const Word *word) { return word->flags[STARTS_SENTENCE] > 0; }

typedef struct {
    int start, end;
} Stretch;

// memory.c. Blocks come from the scratch while it lasts, and then from malloc.
typedef struct {
    char *start;
    size_t bytes;
} Scratch;

typedef struct {
    Scratch scratch;  // What is left of it.
    void *latest;     // Of malloc's blocks.
} Mark;

// Where `fail` jumps to, as it does when memory runs out.
typedef struct {
    jmp_buf to;
    const char *reason;
} Escape;

typedef struct {
    Mark now;
    Escape *escape;
} Memory;

_Noreturn void fail(Memory *memory, const char *reason);
void *allocate(Memory *memory, size_t bytes);
void *cleared(Memory *memory, size_t bytes);
Memory part_of(Memory *whole, size_t bytes);    // So much of its scratch, to be released apart.
void release_since(Memory *memory, Mark mark);  // `mark` is an earlier `now`.
void release_all(Memory *memory);
Matrix unset_matrix(Memory *memory, int rows, int columns);  // A product fills its padding too.
Matrix new_matrix(Memory *memory, int rows, int columns);    // Only its padding is set.
Matrix zeros(Memory *memory, int rows, int columns);

// text/vectors.py: two four-bit codes a byte with a scale a row, or else half-precision values.
typedef struct {
    const uint8_t *codes;
    const float *scales;  // NULL in an exact table.
    const float *levels;  // The values of the 16 codes.
    int rows, dimensions;
} Table;

// Either `weights` has values, as (inputs, outputs), or else `codes` has.
typedef struct {
    int inputs, outputs;
    Matrix weights;
    const int8_t *codes;     // (panels, groups, PANEL, GROUP)
    const float *scales;     // Of each output's codes.
    const int32_t *offsets;  // Of each output: what cancels 128 added to each state's code.
    const float *bias;
} Linear;

typedef struct {
    const float *gain, *bias;
} Norm;

typedef struct {
    Matrix depthwise;  // (taps, width)
    Linear pointwise;
} Conv;

typedef struct {
    Norm conv_norm, attention_norm, feed_forward_norm;
    Conv conv;
    Linear queries_keys_values, attended, widening, narrowing;
} Block;

typedef struct {
    Linear from_own, from_matches, fuse;
} SideWeights;

typedef struct {
    Linear from_tokens, importance, judge_hidden, judge;
} Skimmer;

typedef struct {
    int width, heads, blocks;
    float skim;
    bool sees_layout, in_int8;
} Settings;

typedef struct {
    Settings settings;
    Table table;
    SideWeights question, context;
    const float *affixes;
    Linear from_vectors;
    Matrix common_words;  // `from_vectors` of the table's first rows.
    Norm encoder_norms[ENCODER_CONVS + 1];
    Conv encoder_convs[ENCODER_CONVS];
    const float *question_weight, *context_weight, *product_weight;
    float stem_weight, cosine_weight;
    Skimmer skimmer;
    const float *separator;
    Block *blocks;
    Norm final_norm;
    Linear pointers, no_answer_hidden, no_answer;
    Memory memory;
} Network;

// Works out `common_words`, as the path that is to read would.
typedef void Prepare(Memory *memory, Network *network);

// loading.c. `find` gives the tensor of this name, or NULL unless it has `count` values.
typedef const float *FindTensor(void *source, const char *name, size_t count);
enum { LONGEST_MESSAGE = 160 };
// On failure, gives NULL and writes the cause to `message`.
Network *load_network(Settings settings, Table table, FindTensor *find, void *source,
                      Prepare *prepare, char message[LONGEST_MESSAGE]);
void free_network(Network *network);

// stretches.c: the runs of tokens that bear on each token of a window.
enum { NEAR, AROUND, SENTENCE, LINE, LABEL, LEAD, HEADING, ABOVE, STRETCHES };
typedef Stretch Stretches[STRETCHES];
Stretches *find_stretches(Memory *memory, Words window, bool with_layout);

// All that is known of a question or a window before it meets the other.
typedef struct {
    Words words;
    Matrix vectors;  // Of its distinct words.
    float *lengths;  // Of those vectors.
    int *places;     // Of each token's word among them.
    Matrix states;   // What each token's vector, spelling and own features add to its state.
} Embedded;

// As in documents/ranking/passage_lines.py.
typedef struct {
    int32_t row;
    uint32_t stem, onset;
} Term;

typedef struct {
    const Term *at;
    int count;
} Terms;

// What a text has of one of the question's words.
typedef struct {
    float has_stem, cosine, has_onset, is_paired;
} Likeness;

// compact.h and likeness.h, compiled for one instruction set.
typedef struct {
    const char *name;
    Prepare *prepare;
    Embedded (*embed)(Memory *memory, const Network *network, const SideWeights *side, Words words);
    // Writes (2, context) log-probabilities, and gives the log-odds of no answer.
    float (*forward)(Memory *memory, const Network *network, Embedded question, Embedded context,
                     float *edges);
    // Writes (texts, wanted).
    void (*compare_terms)(Memory *memory, const Table *table, Terms wanted, const Terms *texts,
                          int count, Likeness *found);
} Path;
extern const Path AVX512_PATH, AVX2_PATH, NEON_PATH;

// paths.c: those that this processor can run, the fastest first.
enum { MOST_PATHS = 2 };
int find_paths(Path paths[MOST_PATHS]);

// reading.c
typedef struct {
    const Network *network;
    Path path;
    float share;
} Member;

// Questions that follow each other on one window share its `Embedded`, and so do windows that
// follow each other under one question.
typedef struct {
    Memory memory;
    Mark empty;
    Words words;
    Embedded *each;  // For each member.
} Latest;

typedef struct {
    const Member *members;
    int count;
    Latest question, window;
    Memory work;
    Escape escape;
} Reading;

void begin_reading(Reading *reading, const Member *members, int count, Scratch scratch);
void end_reading(Reading *reading);
// As a path's `forward`, for the members' mean.
float read_window(Reading *reading, Words question, Words window, float *edges);
// Here and below, a function that tries gives NULL, or else the reason that it failed.
const char *try_to_read(Reading *reading, Words question, Words window, float *edges,
                        float *no_answer);
