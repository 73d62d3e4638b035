// Aligned blocks that are freed in the reverse of the order in which they were taken.
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { CACHE_LINE = 64 };

void *allocate(Memory *memory, size_t bytes) {
    void **block = malloc(sizeof(void *) + CACHE_LINE + bytes);
    if (!block) longjmp(memory->exhausted, 1);
    *block = memory->latest;
    memory->latest = block;
    char *start = (char *)(block + 1);
    return start + CACHE_LINE - (uintptr_t)start % CACHE_LINE;
}

void release_since(Memory *memory, void *mark) {
    while (memory->latest != mark) {
        void **block = memory->latest;
        memory->latest = *block;
        free(block);
    }
}

// Only the padding is set.
Matrix new_matrix(Memory *memory, int rows, int columns) {
    int stride = (columns + PANEL - 1) / PANEL * PANEL;
    Matrix matrix = {allocate(memory, sizeof(float) * rows * stride), rows, columns, stride};
    for (int row = 0; columns < stride && row < rows; row++)
        memset(row_of(matrix, row) + stride - PANEL, 0, sizeof(float) * PANEL);
    return matrix;
}

Matrix zeros(Memory *memory, int rows, int columns) {
    Matrix matrix = new_matrix(memory, rows, columns);
    memset(matrix.values, 0, sizeof(float) * rows * matrix.stride);
    return matrix;
}
