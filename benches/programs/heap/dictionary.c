// Counts words in a hash table of linked lists, which owns its keys and grows.

#include <stddef.h>

void *malloc(size_t size);
void free(void *block);

typedef struct Entry {
    struct Entry *next;
    char *key;
    unsigned hash;
    int count;
} Entry;

typedef struct {
    Entry **buckets;
    size_t capacity, size;
} Table;

static void resize(Table *table, size_t capacity) {
    Entry **buckets = malloc(capacity * sizeof *buckets);
    for (size_t i = 0; i < capacity; i++) buckets[i] = NULL;
    for (size_t i = 0; i < table->capacity; i++) {
        for (Entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            entry->next = buckets[entry->hash & (capacity - 1)];
            buckets[entry->hash & (capacity - 1)] = entry;
        }
    }
    free(table->buckets);
    table->buckets = buckets;
    table->capacity = capacity;
}

static int same(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

static Entry *find(Table *table, const char *key) {
    unsigned hash = 2166136261u;
    size_t length = 0;
    for (; key[length]; length++) hash = (hash ^ key[length]) * 16777619u;
    Entry **bucket = &table->buckets[hash & (table->capacity - 1)];
    for (Entry *entry = *bucket; entry; entry = entry->next)
        if (entry->hash == hash && same(entry->key, key)) return entry;

    Entry *entry = malloc(sizeof *entry);
    *entry = (Entry){*bucket, malloc(length + 1), hash, 0};
    for (size_t i = 0; i <= length; i++) entry->key[i] = key[i];
    *bucket = entry;
    if (++table->size > table->capacity) resize(table, 2 * table->capacity);
    return entry;
}

static void spell(char *out, unsigned number) {
    for (number += 10000; number; number /= 7) *out++ = 'a' + number % 7;
    *out = '\0';
}

int bench(int seed) {
    unsigned checksum = 0, state = seed;
    for (int round = 0; round < 10; round++) {
        Table table = {NULL, 0, 0};
        resize(&table, 16);
        for (int i = 0; i < 60000; i++) {
            char word[16];
            state = state * 1103515245 + 12345;
            spell(word, state >> 19);
            checksum = checksum * 31 + ++find(&table, word)->count;
        }
        for (size_t i = 0; i < table.capacity; i++) {
            for (Entry *entry = table.buckets[i], *next; entry; entry = next) {
                next = entry->next;
                free(entry->key);
                free(entry);
            }
        }
        free(table.buckets);
    }
    return checksum;
}
