// Run the kernel without Python, for another processor or under a sanitizer: driver PATH < CALLS
//
// Its input is blobs, each after its length as an int32. conftest.py says which. For each call it
// prints a line: "refused", or the log-odds of no answer, the best span, and the edges.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { MOST_TENSORS = 256, SPANS = 3 };

typedef struct {
    void *bytes;
    int32_t length;
} Blob;

typedef struct {
    Blob names[MOST_TENSORS], values[MOST_TENSORS];
    int count;
} Tensors;

// Each has exactly its own room, so that a sanitizer sees a step past its end.
static Blob next_blob(void) {
    Blob blob = {NULL, 0};
    if (fread(&blob.length, sizeof blob.length, 1, stdin) != 1) exit(0);
    blob.bytes = malloc(blob.length);
    if (fread(blob.bytes, 1, blob.length, stdin) != (size_t)blob.length) exit(1);
    return blob;
}

static int next_int(void) {
    Blob blob = next_blob();
    int value = *(int32_t *)blob.bytes;
    free(blob.bytes);
    return value;
}

static const float *find_tensor(void *source, const char *name, size_t count) {
    Tensors *tensors = source;
    for (int at = 0; at < tensors->count; at++)
        if (!strcmp(tensors->names[at].bytes, name))
            return (size_t)tensors->values[at].length == 4 * count ? tensors->values[at].bytes
                                                                   : NULL;
    return NULL;
}

static Request next_request(void) {
    Blob question = next_blob(), context = next_blob(), limits = next_blob();
    int count = context.length / sizeof(Word), own_start = next_int(), own_end = next_int();
    return (Request){.question = {question.bytes, question.length / sizeof(Word)},
                     .context = {context.bytes, count},
                     .limits = limits.bytes,
                     .own_start = own_start,
                     .own_end = own_end,
                     .wanted = SPANS,
                     .failure = "there is no network",
                     .edges = malloc(2 * sizeof(float) * count),
                     .spans = malloc(sizeof(Span) * SPANS)};
}

static void print_and_free(Request request) {
    if (request.failure) {
        printf("refused");
    } else {
        printf("%.9g %d %d", request.no_answer, request.spans[0].first, request.spans[0].last);
        for (int at = 0; at < 2 * request.context.count; at++) printf(" %.9g", request.edges[at]);
    }
    printf("\n");
    free((void *)request.question.at), free((void *)request.context.at);
    free((void *)request.limits), free(request.edges), free(request.spans);
}

static void answer_calls(Path path) {
    Settings settings;
    settings.width = next_int(), settings.heads = next_int(), settings.blocks = next_int();
    settings.skim = next_int() / 1000.0f;
    settings.sees_layout = next_int(), settings.in_int8 = next_int();
    Blob codes = next_blob(), scales = next_blob(), levels = next_blob();
    Table table = {codes.bytes, scales.length ? scales.bytes : NULL, levels.bytes};
    table.rows = next_int(), table.dimensions = next_int();
    Tensors tensors = {.count = next_int()};
    for (int at = 0; at < tensors.count; at++)
        tensors.names[at] = next_blob(), tensors.values[at] = next_blob();
    char message[LONGEST_MESSAGE];
    Network *network = load_network(settings, table, find_tensor, &tensors, path.prepare, message);
    for (int at = 0; at < tensors.count; at++)
        free(tensors.names[at].bytes), free(tensors.values[at].bytes);
    int count = next_int();
    Request *requests = malloc(sizeof(Request) * count);
    for (int at = 0; at < count; at++) requests[at] = next_request();
    // Without scratch, each block is malloc's.
    if (network) read_windows(network, path, requests, count, (Scratch){NULL, 0});
    for (int at = 0; at < count; at++) print_and_free(requests[at]);
    free(requests);
    if (network) free_network(network);
    free(codes.bytes), free(scales.bytes), free(levels.bytes);
}

int main(int count, char **arguments) {
    Path paths[MOST_PATHS];
    for (int at = find_paths(paths) - 1; at >= 0; at--)
        while (count == 2 && !strcmp(paths[at].name, arguments[1])) answer_calls(paths[at]);
    return 2;
}
