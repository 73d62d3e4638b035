// Aligned blocks that are freed in the reverse of the order in which they were taken.
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

static size_t to_next_line(const char *place) { return -(uintptr_t)place % CACHE_LINE; }

void *allocate(Memory *memory, size_t bytes) {
    Scratch *left = &memory->now.scratch;
    size_t gap = to_next_line(left->start);
    if (gap + bytes < left->bytes) {
        char *start = left->start + gap;
        *left = (Scratch){start + bytes, left->bytes - gap - bytes};
        return start;
    }
    void **block = malloc(sizeof(void *) + CACHE_LINE + bytes);
    if (!block) longjmp(memory->exhausted, 1);
    *block = memory->now.latest;
    memory->now.latest = block;
    return (char *)(block + 1) + to_next_line((char *)(block + 1));
}

void release_since(Memory *memory, Mark mark) {
    while (memory->now.latest != mark.latest) {
        void **block = memory->now.latest;
        memory->now.latest = *block;
        free(block);
    }
    memory->now = mark;
}

// Only the padding is set.
Matrix new_matrix(Memory *memory, int rows, int columns) {
    int stride = stride_of(columns);
    Matrix matrix = {allocate(memory, sizeof(float) * rows * stride), rows, columns, stride};
    for (int row = 0; columns < stride && row < rows; row++)
        memset(row_of(matrix, row) + stride - PANEL, 0, sizeof(float) * PANEL);
    return matrix;
}

Matrix zeros(Memory *memory, int rows, int columns) {
    int stride = stride_of(columns);
    size_t bytes = sizeof(float) * rows * stride;
    return (Matrix){memset(allocate(memory, bytes), 0, bytes), rows, columns, stride};
}
