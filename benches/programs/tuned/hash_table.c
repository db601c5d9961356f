// Counts, looks up and removes keys in a hash table with linear probing.

const int MASK = 65535;
const int EMPTY = -1;

int keys[65536];
int counts[65536];

int home_slot(int key) {
    int hash = key * 73244475;
    return (hash ^ (hash >> 15)) & MASK;
}

// Returns the slot that holds the key, or the empty one where it belongs.
int find_slot(int key) {
    int slot = home_slot(key);
    while (keys[slot] != EMPTY && keys[slot] != key) slot = (slot + 1) & MASK;
    return slot;
}

void add(int key) {
    int slot = find_slot(key);
    if (keys[slot] == EMPTY) {
        keys[slot] = key;
        counts[slot] = 0;
    }
    counts[slot]++;
}

int count_of(int key) {
    int slot = find_slot(key);
    return keys[slot] == EMPTY ? 0 : counts[slot];
}

// Later keys move back into the gap, so that no search stops short of them.
void discard(int key) {
    int gap = find_slot(key);
    if (keys[gap] == EMPTY) return;
    for (int slot = (gap + 1) & MASK; keys[slot] != EMPTY; slot = (slot + 1) & MASK) {
        if (((slot - home_slot(keys[slot])) & MASK) >= ((slot - gap) & MASK)) {
            keys[gap] = keys[slot];
            counts[gap] = counts[slot];
            gap = slot;
        }
    }
    keys[gap] = EMPTY;
}

int bench(int seed) {
    for (int slot = 0; slot <= MASK; slot++) keys[slot] = EMPTY;

    int checksum = 0;
    for (int i = 0; i < 1800000; i++) {
        seed = seed * 1664525 + 1013904223;
        int key = ((seed >> 8) & 0xffffff) % 50000 * 977;
        int action = i & 7;
        if (action < 3) add(key);
        else if (action == 3) discard(key);
        else checksum = checksum * 31 + count_of(key);
    }
    return checksum;
}
