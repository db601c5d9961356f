// The C library's functions, each repeated on an input of `size` bytes, elements or calls.

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int allocate(char *text, char *copy, int size) {
    char *block = malloc(size);
    int first = block[0] = text[0];
    free(block);
    return first;
}

static int fill(char *text, char *copy, int size) { return *(char *)memset(copy, 1, size); }
static int move(char *text, char *copy, int size) { return *(char *)memcpy(copy, text, size); }
static int measure(char *text, char *copy, int size) { return strlen(text); }
static int duplicate(char *text, char *copy, int size) { return *strcpy(copy, text); }
static int compare(char *text, char *copy, int size) { return !strcmp(text, copy); }
static int search(char *text, char *copy, int size) { return !strchr(text, '!'); }
static int find(char *text, char *copy, int size) { return !strstr(text, "end"); }

static int by_value(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

static int sort(char *text, char *copy, int size) {
    int *numbers = (int *)copy;
    for (int i = 0; i < size; i++) numbers[i] = i * 2654435761u >> 12;
    qsort(numbers, size, sizeof *numbers, by_value);
    return numbers[size / 2];
}

static int format(char *text, char *copy, int size) {
    return snprintf(copy, 4 * size, "%d: %s", size, text);
}

static jmp_buf back;

static int descend(int depth) {
    if (!depth) longjmp(back, 1);
    return depth < 0 ? 0 : descend(depth - 1) % 7;
}

static int jump(char *text, char *copy, int size) {
    if (setjmp(back)) return 1;
    return descend(size);
}

// In the order of the rows in library_paths.rs.
static int (*const PATHS[])(char *, char *, int) = {
    allocate, fill, move, measure, duplicate, compare, search, find, sort, format, jump,
};

int repeat_path(int path, int size, int times) {
    char *text = calloc(size, 1), *copy = calloc(size, sizeof(int));
    unsigned sum = 0;
    // A loop here would take an interpreter longer than the calls that are timed.
    memcpy(copy, memset(text, 'a', size - 1), size);
    while (times--) sum += PATHS[path](text, copy, size);
    free(text);
    free(copy);
    return sum;
}
