#include <stdlib.h>

struct node { struct node *next; int value; short marks[2]; long pad; };

int steps[3] = {1, 2, 3};
int *second = &steps[1];

int twice(int n) { int pair[2] = {n, n}; if (n > 2) return pair[0] + pair[1]; return n + n; }
int (*scale)(int) = twice;

int main(void) {
    struct node *list = NULL;
    for (int i = 0; i < 2; i++) {
        struct node *node = malloc(sizeof *node);
        node->next = list;
        node->value = scale(second[i]);
        node->marks[i] = 1;
        list = node;
    }
    int value = list->value * 10 + list->next->value;
    free(list);
    return value;
}
