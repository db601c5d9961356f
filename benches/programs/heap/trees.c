// Builds, walks and frees binary trees, and fills a search tree.

#include <stddef.h>

void *malloc(size_t size);
void free(void *block);

typedef struct Node {
    struct Node *left, *right;
    unsigned key;
} Node;

static Node *make(Node *left, Node *right, unsigned key) {
    Node *node = malloc(sizeof *node);
    node->left = left;
    node->right = right;
    node->key = key;
    return node;
}

static Node *build(int depth, unsigned key) {
    if (depth == 0) return NULL;
    Node *left = build(depth - 1, 2 * key);
    return make(left, build(depth - 1, 2 * key + 1), key);
}

static unsigned sum(const Node *node) {
    return node ? sum(node->left) * 3 + node->key + sum(node->right) : 0;
}

static void destroy(Node *node) {
    if (!node) return;
    destroy(node->left);
    destroy(node->right);
    free(node);
}

static void insert(Node **link, unsigned key) {
    while (*link && (*link)->key != key) link = key < (*link)->key ? &(*link)->left : &(*link)->right;
    if (!*link) *link = make(NULL, NULL, key);
}

int bench(int seed) {
    unsigned checksum = 0, state = seed;
    for (int round = 0; round < 150; round++) {
        Node *tree = build(12, state + round);
        checksum = checksum * 31 + sum(tree);
        destroy(tree);
    }
    Node *root = NULL;
    for (int i = 0; i < 150000; i++) {
        state = state * 1103515245 + 12345;
        insert(&root, state >> 19);
    }
    checksum += sum(root);
    destroy(root);
    return checksum;
}
