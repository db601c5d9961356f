// Sorting and searching.

typedef int (*__comparison)(const void *, const void *);

// Most elements have one of two sizes, and a copy of a known size is one instruction.
void __copy_element(char *to, const char *from, size_t size) {
    if (size == 4) *(uint32_t *)to = *(const uint32_t *)from;
    else if (size == 8) *(uint64_t *)to = *(const uint64_t *)from;
    else memcpy(to, from, size);
}

void __merge_sort(char *items, size_t count, size_t size, __comparison compare, char *spare) {
    if (count < 2) return;
    char *middle = items + count / 2 * size, *end = items + count * size;
    __merge_sort(items, count / 2, size, compare, spare);
    __merge_sort(middle, count - count / 2, size, compare, spare);
    char *left = items, *right = middle, *merged = spare;
    for (; left < middle && right < end; merged += size) {
        if (compare(left, right) <= 0) __copy_element(merged, left, size), left += size;
        else __copy_element(merged, right, size), right += size;
    }
    memcpy(right - (middle - left), left, middle - left);
    memcpy(items, spare, merged - spare);
}

// Slow, but it needs no room.
void __insertion_sort(char *items, size_t count, size_t size, __comparison compare) {
    for (size_t i = 1; i < count; i++) {
        for (char *at = items + i * size; at > items && compare(at - size, at) > 0; at -= size) {
            for (char *byte = at; byte < at + size; byte++) {
                char kept = *byte;
                *byte = *(byte - size);
                *(byte - size) = kept;
            }
        }
    }
}

// A merge sort, as glibc's is, so that equal elements end in the same order.
void qsort(void *items, size_t count, size_t size, __comparison compare) {
    char *spare = calloc(count, size);
    if (spare) __merge_sort(items, count, size, compare, spare);
    else __insertion_sort(items, count, size, compare);
    free(spare);
}

void *bsearch(const void *key, const void *items, size_t count, size_t size, __comparison compare) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        char *item = (char *)items + middle * size;
        int order = compare(key, item);
        if (!order) return item;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return NULL;
}
