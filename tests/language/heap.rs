//! The heap, and pointers that are stored.

agree!(a_list_is_built_reversed_and_freed, prints "0 1 2 3 ", {
    struct node { int value; struct node *next; } *head, *reversed;
    for (int i = 0; i < 4; i++) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){i, head};
        head = node;
    }
    while (head) { struct node *next = head->next; head->next = reversed; reversed = head; head = next; }
    while (reversed) { struct node *done = reversed; printf("%d ", done->value); reversed = done->next; free(done); }
});

agree!(a_tree_grows_through_a_pointer_to_a_pointer, prints "1 2 5 8 ", {
    typedef struct tree { struct tree *child[2]; int key; } Tree;
    void insert(Tree **at, int key) {
        while (*at) at = &(*at)->child[key > (*at)->key];
        (*at = calloc(1, sizeof **at))->key = key;
    }
    void show(const Tree *tree) {
        if (tree) { show(tree->child[0]); printf("%d ", tree->key); show(tree->child[1]); }
    }
    Tree *root;
    insert(&root, 5); insert(&root, 2); insert(&root, 8); insert(&root, 1);
    show(root);
});

agree!(realloc_keeps_the_start_and_zeroes_the_rest, prints "7 0 7 0\n", {
    int *a = malloc(12);
    a[0] = a[2] = 7;
    a = realloc(realloc(a, 4), 12);
    printf("%d %d ", a[0], a[2]);
    a = realloc(a, 4000);
    printf("%d %d\n", a[0], a[999]);
});

agree!(a_pointer_follows_its_block_by_their_distance, prints "9\n", {
    int at(char *cursor, long moved) { return cursor[moved]; }
    char *old = malloc(4), *cursor = old + 2, *grown;
    *cursor = 9;
    grown = realloc(old, 4000);
    printi(at(cursor, grown - old));
});

agree!(what_does_not_fit_is_null, prints "1 1 1 5\n", {
    int *kept = malloc(4);
    *kept = 5;
    printf("%d %d %d ", !malloc(1L << 40), !calloc(1L << 33, 1L << 33), !realloc(kept, -1));
    printi(*kept);
});

agree!(addresses_are_aligned, prints "0 0 0\n", {
    alignas(64) char local[3];
    printf("%lu %lu %lu\n", (uintptr_t)malloc(1) % 16, (uintptr_t)aligned_alloc(512, 1) % 512,
           (uintptr_t)local % 64);
});

agree!(a_pointer_survives_tags_and_bytes, prints "4 1\n", {
    int x = 4, *p = &x, *q;
    uintptr_t tagged = (uintptr_t)p | 1;
    unsigned char bytes[8];
    memcpy(bytes, &p, 8); memcpy(&q, bytes, 8);
    printf("%d %d\n", *(int *)(tagged & ~1ul), q == p);
});

agree!(static_initialisers_hold_addresses, prints "3 1 2 b 8\n", {
    int a[] = {1, 2, 3}, x = 1;
    struct ring { struct ring *next; int id; };
    extern struct ring second;
    struct ring first = {&second, 1}, second = {&first, 2};
    int *last = a + 2, *to_x = &x;
    const char *letter = &"ab"[1];
    int main(void) {
        printf("%d %d %d %c %d\n", *last, *to_x, first.next->id, *letter, (int)(size_t)&((struct ring *)0)->id);
    }
});

agree!(an_overrun_of_a_block, prints "",
    traps OutsideBlock { writes: false, size: 4, offset: 16, length: 16 }, {
    int *block = malloc(16); block[4];
});

agree!(an_underrun_of_a_block_that_was_reused, prints "",
    traps OutsideBlock { writes: true, size: 1, offset: -1, length: 8 }, {
    free(malloc(8));
    char *block = malloc(8); block[-1] = 0;
});

agree!(a_use_after_free, prints "", traps Freed, {
    int *old = malloc(4); free(old); malloc(4); *old = 1;
});

agree!(a_use_after_realloc, prints "", traps Freed, {
    char *old = malloc(4); realloc(old, 5); *old;
});

agree!(a_block_that_a_callee_frees, prints "0\n", traps Freed, {
    void release(void *block) { free(block); }
    void (*finish)(void *) = release;
    int *block = malloc(8);
    for (int i = 0; i < 2; i++) { printi(block[i]); finish(block); }
});

agree!(freeing_twice, prints "", traps DoubleFree, {
    void *block = malloc(1); free(block); malloc(1); free(block);
});

agree!(freeing_the_middle_of_a_block, prints "", traps InvalidFree, { free((char *)malloc(2) + 1); });

agree!(freeing_a_variable, prints "", traps InvalidFree, { int x; free(&x); });

agree!(a_local_of_a_finished_call, prints "", traps Returned, {
    int *same(int *p) { return p; }
    int *own(void) { int local = 1; return same(&local); }
    *own();
});

agree!(a_number_that_is_no_address, prints "", traps WildPointer, { *(int *)0x7fff12345678; });

agree!(a_round_distance_reaches_no_other_object, prints "", traps WildPointer, {
    char *a = malloc(1), *b = malloc(1); a[1L << 40] = 1;
});

agree!(a_write_to_a_literal, prints "", traps ReadOnly, { char *text = "a"; *text = 'b'; });

agree!(a_write_to_a_constant, prints "", traps ReadOnly, {
    const int table[] = {1};
    void clear(const int *p) { memset((int *)p, 0, 4); }
    clear(table);
});

agree!(giving_up, prints "1\n", traps Aborted, { printi(1); abort(); });

#[test]
fn a_loop_that_allocates_and_frees_stays_flat() {
    static CHURN: cminus::Program = cminus::cminus! {
        for (int i = 0; i < 200000; i++) {
            void *block = malloc(i % 3000);
            if (!block) return 1;
            free(block);
        }
    };
    assert_eq!(cminus::Machine::new(&CHURN).with_max_memory(1 << 16).run(), Ok(0));
}

#[test]
fn the_limit_counts_blocks_and_their_entries() {
    static FILL: cminus::Program = cminus::cminus! { int n; while (malloc(24)) n++; return n; };
    let blocks = cminus::Machine::new(&FILL).with_max_memory(56_000).run().unwrap();
    assert!((990..=1000).contains(&blocks), "{blocks}");
}
