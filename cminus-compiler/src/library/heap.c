// The heap. `free` and `realloc` are instructions.

void *malloc(size_t size) { return __allocate(size, 16); }

void *aligned_alloc(size_t alignment, size_t size) { return __allocate(size, alignment); }

void *calloc(size_t count, size_t size) {
    return size && count > (size_t)-1 / size ? NULL : malloc(count * size);
}
