#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node { int value; struct node *next; };
struct span { char tag; size_t length; };

int sizes(void) {
    return sizeof(void *) * 1000000 + sizeof(size_t) * 10000 + sizeof(long) * 100 + sizeof(struct node);
}
uint64_t wide_sizes(int shift) {
    size_t large = (size_t)3 << shift;
    return large * 5 / 3 + SIZE_MAX % large;
}
int refuses_wide_blocks(void) {
    return !malloc(((size_t)1 << 32) + 8) + !calloc((size_t)1 << 30, 4);
}
uint64_t first_address(void) { return (uintptr_t)malloc(1); }

size_t shifted(int by) { return (size_t)1 << by; }
size_t not_found(void) { return SIZE_MAX; }
int is_size_max(size_t size) { return size == SIZE_MAX; }
void shift_into(size_t *size, int by) { *size = shifted(by); }
struct span span_of(int by) { return (struct span){'s', by < 0 ? SIZE_MAX : shifted(by)}; }
int is_endless(struct span span) { return span.length == SIZE_MAX; }

size_t seed = ((size_t)1 << 40) + 1;
struct span spans[2] = {{'a', (size_t)1 << 41}};
uint64_t stir(void) { return (seed += (size_t)1 << 33) + spans[0].length++ + spans[1].length; }
size_t applied(size_t (*change)(size_t), int by) { return change(by < 0 ? SIZE_MAX : shifted(by)); }

struct node *push(struct node *next, int value) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){value, next};
    return node;
}
int sum(const struct node *node) { return node ? node->value + sum(node->next) : 0; }
void drop(struct node *node) { free(node); }

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
unsigned sorted_hash(int count) {
    int *all = NULL;
    unsigned seed = 1, hash = 0;
    for (int i = 0; i < count; i++) {
        all = realloc(all, (i + 1) * sizeof *all);
        all[i] = (seed = seed * 1103515245 + 12345) >> 16;
    }
    qsort(all, count, sizeof *all, compare);
    for (int i = 0; i < count; i++) hash = hash * 31 + all[i];
    free(all);
    return hash;
}

int format(char *text, int room) {
    return snprintf(text, room, "%zu %ld %.9g", SIZE_MAX, -1L << 40, pow(2.5, 1.5));
}

static jmp_buf landing;
static void leap(int n) { longjmp(landing, n); }
int leaps(int n) { int got = setjmp(landing); if (!got) leap(n); return got; }

unsigned depth(unsigned n) { return n ? depth(n - 1) * 3 + depth(0) + n : 1; }
int count_down(int n) { return n ? count_down(n - 1) ^ n : 0; }
unsigned spin(unsigned n) { unsigned x = 1; while (n--) x ^= x << 3 ^ n; return x; }
int quotient(int a, int b) { return a / b; }
int element(int64_t index) { int *block = calloc(4, sizeof *block); return block[index]; }
int local_element(int64_t index) { int local[4] = {0}; return local[index]; }
void clear(uint64_t size) { memset(malloc(8), 0, size); }
