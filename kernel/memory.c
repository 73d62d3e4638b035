// Aligned blocks that are freed in the reverse of the order in which they were taken.
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

static size_t to_next_line(const char *place) { return -(uintptr_t)place % CACHE_LINE; }

_Noreturn void fail(Memory *memory, const char *reason) {
    memory->escape->reason = reason;
    longjmp(memory->escape->to, 1);
}

void *allocate(Memory *memory, size_t bytes) {
    Scratch *left = &memory->now.scratch;
    size_t gap = to_next_line(left->start);
    if (gap + bytes < left->bytes) {
        char *start = left->start + gap;
        *left = (Scratch){start + bytes, left->bytes - gap - bytes};
        return start;
    }
    void **block = malloc(sizeof(void *) + CACHE_LINE + bytes);
    if (!block) fail(memory, "there is not enough memory");
    *block = memory->now.latest;
    memory->now.latest = block;
    return (char *)(block + 1) + to_next_line((char *)(block + 1));
}

void *cleared(Memory *memory, size_t bytes) { return memset(allocate(memory, bytes), 0, bytes); }

Memory part_of(Memory *whole, size_t bytes) {
    return (Memory){{{bytes ? allocate(whole, bytes) : NULL, bytes}}, whole->escape};
}

void release_since(Memory *memory, Mark mark) {
    while (memory->now.latest != mark.latest) {
        void **block = memory->now.latest;
        memory->now.latest = *block;
        free(block);
    }
    memory->now = mark;
}

void release_all(Memory *memory) { release_since(memory, (Mark){0}); }

Matrix unset_matrix(Memory *memory, int rows, int columns) {
    int stride = stride_of(columns);
    return (Matrix){allocate(memory, sizeof(float) * rows * stride), rows, columns, stride};
}

Matrix new_matrix(Memory *memory, int rows, int columns) {
    Matrix matrix = unset_matrix(memory, rows, columns);
    for (int row = 0; columns < matrix.stride && row < rows; row++)
        memset(row_of(matrix, row) + matrix.stride - PANEL, 0, sizeof(float) * PANEL);
    return matrix;
}

Matrix zeros(Memory *memory, int rows, int columns) {
    int stride = stride_of(columns);
    return (Matrix){cleared(memory, sizeof(float) * rows * stride), rows, columns, stride};
}
