// From the tensors of a CompactQANet, by their names in torch, to the layout that products need.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

// AVX2 adds up eight products in 16 bits, and a state's code is up to 255. So those eight weights'
// codes of one sign may come to 128 at most, of which rounding may take 4. All paths use the same.
enum { LARGEST_SUM = 124 };
// Narrower matrices stay in floating point: rounding them costs accuracy and saves no time.
enum { SMALLEST_INT8_SIDE = 64 };

typedef struct {
    Network *network;
    Memory *memory;
    FindTensor *find;
    void *source;
    char *message;
    char module[32];  // What the names that follow begin with.
    Escape escape;
} Loader;

static const float *tensor(Loader *loader, const char *layer, const char *part, size_t count) {
    char name[96];
    snprintf(name, sizeof name, "%s%s%s", loader->module, layer, part);
    const float *values = loader->find(loader->source, name, count);
    bool is_sound = values != NULL;
    for (size_t at = 0; is_sound && at < count; at++) is_sound = isfinite(values[at]);
    if (!is_sound) {
        snprintf(loader->message, LONGEST_MESSAGE, "%s must be %zu finite numbers", name, count);
        fail(loader->memory, loader->message);
    }
    return values;
}

static const float *padded(Loader *loader, const char *layer, const char *part, int count) {
    const float *values = tensor(loader, layer, part, count);
    return memcpy(zeros(loader->memory, 1, count).values, values, sizeof(float) * count);
}

static Matrix turned(Memory *memory, const float *values, int rows, int columns) {
    Matrix matrix = zeros(memory, columns, rows);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            row_of(matrix, column)[row] = values[row * columns + column];
    return matrix;
}

// In each PANEL weights, the first halves of the groups are summed together, and so are the second.
static float largest_sum(const float *weights, int count) {
    float largest = 1e-12f;
    for (int first = 0; first < count; first += PANEL) {
        float sums[2][2] = {{0}};
        for (int at = first; at < smaller(first + PANEL, count); at++) {
            float *sum = &sums[at % GROUP / 2][weights[at] > 0];
            *sum += fabsf(weights[at]);
            largest = *sum > largest ? *sum : largest;
        }
    }
    return largest;
}

static void pack_codes(Memory *memory, Linear *layer, const float *weights) {
    int groups = stride_of(layer->inputs) / GROUP;
    Matrix scales = zeros(memory, 1, layer->outputs);
    int8_t *codes = cleared(memory, (size_t)scales.stride * groups * GROUP);
    int32_t *offsets = cleared(memory, sizeof(int32_t) * scales.stride);
    for (int output = 0; output < layer->outputs; output++) {
        const float *own = weights + output * layer->inputs;
        scales.values[output] = largest_sum(own, layer->inputs) / LARGEST_SUM;
        int8_t *column = codes + (output / PANEL * groups * PANEL + output % PANEL) * GROUP;
        for (int at = 0; at < layer->inputs; at++) {
            int8_t code = (int8_t)lrintf(own[at] / scales.values[output]);
            column[at / GROUP * PANEL * GROUP + at % GROUP] = code;
            offsets[output] -= 128 * code;
        }
    }
    layer->codes = codes;
    layer->scales = scales.values;
    layer->offsets = offsets;
}

static Linear unbiased(Loader *loader, const char *name, int inputs, int outputs) {
    Linear layer = {.inputs = inputs, .outputs = outputs};
    const float *weights = tensor(loader, name, ".weight", (size_t)inputs * outputs);
    if (loader->network->settings.in_int8 && smaller(inputs, outputs) >= SMALLEST_INT8_SIDE)
        pack_codes(loader->memory, &layer, weights);
    else
        layer.weights = turned(loader->memory, weights, outputs, inputs);
    return layer;
}

static Linear biased(Loader *loader, const char *name, int inputs, int outputs) {
    Linear layer = unbiased(loader, name, inputs, outputs);
    layer.bias = padded(loader, name, ".bias", outputs);
    return layer;
}

static Norm norm(Loader *loader, const char *name, int width) {
    return (Norm){padded(loader, name, ".weight", width), padded(loader, name, ".bias", width)};
}

static Conv conv(Loader *loader, const char *name, int width, int taps) {
    const float *depthwise = tensor(loader, name, ".depthwise.weight", (size_t)width * taps);
    char pointwise[32];
    snprintf(pointwise, sizeof pointwise, "%s.pointwise", name);
    return (Conv){turned(loader->memory, depthwise, width, taps),
                  biased(loader, pointwise, width, width)};
}

static void load_encoder(Loader *loader, Network *network, int width) {
    strcpy(loader->module, "encoder.");
    network->affixes = padded(loader, "affixes", ".weight", AFFIX_BUCKETS * AFFIX_WIDTH);
    network->from_vectors = unbiased(loader, "from_vectors", network->table.dimensions, width);
    network->encoder_norms[0] = norm(loader, "norms.0", width);
    network->encoder_norms[1] = norm(loader, "norms.1", width);
    network->encoder_norms[2] = norm(loader, "norms.2", width);
    network->encoder_convs[0] = conv(loader, "convs.0", width, ENCODER_TAPS);
    network->encoder_convs[1] = conv(loader, "convs.1", width, ENCODER_TAPS);
}

static Matrix stacked(Memory *memory, Matrix upper, Matrix lower) {
    Matrix both = new_matrix(memory, upper.rows + lower.rows, upper.columns);
    memcpy(both.values, upper.values, sizeof(float) * upper.rows * both.stride);
    memcpy(row_of(both, upper.rows), lower.values, sizeof(float) * lower.rows * both.stride);
    return both;
}

// Regroup three layers, so that what a token is by itself is worked out once for all questions.
static void load_side(Loader *loader, SideWeights *side, const char *features_name,
                      const char *layout_name) {
    Memory *memory = loader->memory;
    int width = loader->network->settings.width;
    Matrix own = unbiased(loader, "encoder.from_affixes", AFFIXES * AFFIX_WIDTH, width).weights;
    Linear features = biased(loader, features_name, OWN_FEATURES + MATCH_FEATURES, width);
    Matrix layout = loader->network->settings.sees_layout
                        ? unbiased(loader, layout_name, MARKS + LAYOUT_MATCHES, width).weights
                        : zeros(memory, MARKS + LAYOUT_MATCHES, width);
    own = stacked(memory, own, some_rows(features.weights, 0, OWN_FEATURES));
    own = stacked(memory, own, some_rows(layout, 0, MARKS));
    Matrix matches = stacked(memory, some_rows(features.weights, OWN_FEATURES, MATCH_FEATURES),
                             some_rows(layout, MARKS, LAYOUT_MATCHES));
    side->from_own = (Linear){own.rows, width, own, .bias = features.bias};
    side->from_matches = (Linear){matches.rows, width, matches};
}

static void load_matching(Loader *loader, Network *network, int width) {
    SideWeights *question = &network->question, *context = &network->context;
    strcpy(loader->module, "");
    load_side(loader, question, "from_question_features", "from_question_layout");
    load_side(loader, context, "from_context_features", "from_context_layout");
    network->question_weight = padded(loader, "similarity", ".question_weight", width);
    network->context_weight = padded(loader, "similarity", ".context_weight", width);
    network->product_weight = padded(loader, "similarity", ".product_weight", width);
    network->stem_weight = *tensor(loader, "stem_weight", "", 1);
    network->cosine_weight = *tensor(loader, "cosine_weight", "", 1);
    question->fuse = biased(loader, "fuse_question", 3 * width, width);
    context->fuse = biased(loader, "fuse_context", 4 * width, width);
}

static void load_skimmer(Loader *loader, Skimmer *skimmer, int width) {
    strcpy(loader->module, "skimmer.");
    skimmer->from_tokens = biased(loader, "from_tokens", width, POOLED);
    skimmer->importance = unbiased(loader, "importance", width, COVERAGES);
    skimmer->judge_hidden = biased(loader, "judge.0", 2 * DESCRIBED, JUDGE_WIDTH);
    skimmer->judge = biased(loader, "judge.2", JUDGE_WIDTH, 1);
}

static void load_block(Loader *loader, Block *block, int number, int width) {
    snprintf(loader->module, sizeof loader->module, "blocks.%d.", number);
    block->conv_norm = norm(loader, "conv_norm", width);
    block->conv = conv(loader, "conv", width, BLOCK_TAPS);
    block->attention_norm = norm(loader, "attention_norm", width);
    block->queries_keys_values = biased(loader, "attention.queries_keys_values", width, 3 * width);
    block->attended = biased(loader, "attention.output", width, width);
    block->feed_forward_norm = norm(loader, "feed_forward_norm", width);
    block->widening = biased(loader, "feed_forward.0", width, 2 * width);
    block->narrowing = biased(loader, "feed_forward.2", 2 * width, width);
}

static void load_outputs(Loader *loader, Network *network, int width) {
    strcpy(loader->module, "");
    network->separator = padded(loader, "separator", "", width);
    network->final_norm = norm(loader, "final_norm", width);
    network->pointers = unbiased(loader, "pointers", width, 2);
    network->no_answer_hidden = biased(loader, "no_answer.0", 5 * width, width);
    network->no_answer = biased(loader, "no_answer.2", width, 1);
}

static bool load_all(Loader *loader, Prepare *prepare) {
    loader->memory->escape = &loader->escape;
    if (setjmp(loader->escape.to)) return false;
    Network *network = loader->network;
    Settings settings = network->settings;
    load_encoder(loader, network, settings.width);
    load_matching(loader, network, settings.width);
    if (settings.skim > 0) load_skimmer(loader, &network->skimmer, settings.width);
    network->blocks = allocate(loader->memory, sizeof(Block) * settings.blocks);
    for (int at = 0; at < settings.blocks; at++)
        load_block(loader, &network->blocks[at], at, settings.width);
    load_outputs(loader, network, settings.width);
    prepare(loader->memory, network);
    return true;
}

static bool is_within(int value, int most) { return 1 <= value && value <= most; }

static bool is_possible(Settings settings, Table table) {
    return is_within(settings.width, MOST_WIDTH) && is_within(settings.heads, settings.width) &&
           settings.width % settings.heads == 0 && is_within(settings.blocks, MOST_BLOCKS) &&
           settings.skim >= 0 && settings.skim < 1 && is_within(table.dimensions, MOST_WIDTH) &&
           table.rows >= 1 && !(table.scales && table.dimensions % 2);
}

Network *load_network(Settings settings, Table table, FindTensor *find, void *source,
                      Prepare *prepare, char message[LONGEST_MESSAGE]) {
    strcpy(message, "its settings are not those of a compact network");
    if (!is_possible(settings, table)) return NULL;
    strcpy(message, "there is not enough memory for it");
    Network *network = calloc(1, sizeof(Network));
    if (!network) return NULL;
    network->settings = settings;
    network->table = table;
    Loader loader = {network, &network->memory, find, source, message, ""};
    if (load_all(&loader, prepare)) return network;
    free_network(network);
    return NULL;
}

void free_network(Network *network) {
    release_all(&network->memory);
    free(network);
}
