// Run the kernel without Python, for another processor or under a sanitizer: driver PATH < CALLS
//
// Its input is blobs, each after its length as an int32. conftest.py says which. For each call it
// prints a line: "refused", or the log-odds of no answer and the edges.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { MOST_TENSORS = 256 };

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

static Words next_words(void) {
    Blob blob = next_blob();
    return (Words){blob.bytes, blob.length / sizeof(Word)};
}

static void answer_call(Member member) {
    Words question = next_words(), window = next_words();
    float *edges = malloc(2 * sizeof(float) * window.count), no_answer;
    Reading reading;
    begin_reading(&reading, &member, 1, (Scratch){NULL, 0});  // So each block is malloc's.
    if (!member.network || try_to_read(&reading, question, window, edges, &no_answer)) {
        printf("refused");
    } else {
        printf("%.9g", no_answer);
        for (int at = 0; at < 2 * window.count; at++) printf(" %.9g", edges[at]);
    }
    printf("\n");
    end_reading(&reading);
    free((void *)question.at), free((void *)window.at), free(edges);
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
    for (int count = next_int(); count--;) answer_call((Member){network, path, 1});
    if (network) free_network(network);
    free(codes.bytes), free(scales.bytes), free(levels.bytes);
}

int main(int count, char **arguments) {
    Path paths[MOST_PATHS];
    for (int at = find_paths(paths) - 1; at >= 0; at--)
        while (count == 2 && !strcmp(paths[at].name, arguments[1])) answer_calls(paths[at]);
    return 2;
}
