// Evaluates a tree of tagged unions through function pointers, and sorts a list with a comparison.

#include <stddef.h>

void *malloc(size_t size);
void free(void *block);

typedef struct Term Term;

struct Term {
    unsigned (*evaluate)(const Term *term, const unsigned *variables);
    union {
        unsigned number;
        struct {
            Term *left, *right;
        } pair;
    };
};

#define OF(side) term->pair.side->evaluate(term->pair.side, variables)

static unsigned constant(const Term *term, const unsigned *variables) { return term->number; }
static unsigned variable(const Term *term, const unsigned *variables) { return variables[term->number]; }
static unsigned plus(const Term *term, const unsigned *variables) { return OF(left) + OF(right); }
static unsigned times(const Term *term, const unsigned *variables) { return OF(left) * (OF(right) | 1); }

static unsigned next_random(unsigned *state) {
    *state = *state * 1103515245 + 12345;
    return *state >> 16;
}

static Term *grow(int depth, unsigned *state) {
    Term *term = malloc(sizeof *term);
    unsigned choice = next_random(state);
    if (depth == 0) {
        term->evaluate = choice & 1 ? constant : variable;
        term->number = choice >> 1 & 3;
    } else {
        term->evaluate = choice & 1 ? plus : times;
        term->pair.left = grow(depth - 1, state);
        term->pair.right = grow(depth - 1, state);
    }
    return term;
}

static void fell(Term *term) {
    if (term->evaluate == plus || term->evaluate == times) {
        fell(term->pair.left);
        fell(term->pair.right);
    }
    free(term);
}

typedef struct Item {
    struct Item *next;
    unsigned value;
} Item;

typedef int (*Comparison)(const void *, const void *);

static int rising(const void *a, const void *b) { return ((const Item *)a)->value < ((const Item *)b)->value; }
static int falling(const void *a, const void *b) { return rising(b, a); }

static Item *sort(Item *list, int length, Comparison comes_first) {
    if (length == 1) {
        list->next = NULL;
        return list;
    }
    Item *second = list, *merged, **tail = &merged;
    for (int i = 0; i < length / 2; i++) second = second->next;
    Item *a = sort(list, length / 2, comes_first), *b = sort(second, length - length / 2, comes_first);
    while (a && b) {
        if (comes_first(a, b)) *tail = a, a = a->next;
        else *tail = b, b = b->next;
        tail = &(*tail)->next;
    }
    *tail = a ? a : b;
    return merged;
}

int bench(int seed) {
    unsigned state = seed, checksum = 0;
    for (int round = 0; round < 20; round++) {
        Term *term = grow(6, &state);
        Item *list = NULL;
        for (unsigned i = 0; i < 3000; i++) {
            unsigned variables[4] = {i, round, checksum, state};
            Item *item = malloc(sizeof *item);
            *item = (Item){list, term->evaluate(term, variables)};
            list = item;
        }
        fell(term);
        list = sort(list, 3000, round & 1 ? rising : falling);
        for (Item *next; list; list = next) {
            checksum = checksum * 31 + list->value;
            next = list->next;
            free(list);
        }
    }
    return checksum;
}
