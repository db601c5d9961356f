// Keeps a ledger in a Fenwick tree, and answers range sums and rank queries on it.

void deposit(int tree[], int size, int day, int amount) {
    for (; day <= size; day += day & -day) tree[day] += amount;
}

int total_until(const int tree[], int day) {
    int total = 0;
    for (; day > 0; day -= day & -day) total += tree[day];
    return total;
}

// The size must be a power of two.
int first_day_reaching(const int tree[], int size, int goal) {
    int day = 0;
    for (int stride = size / 2; stride > 0; stride /= 2) {
        if (tree[day + stride] < goal) {
            day += stride;
            goal -= tree[day];
        }
    }
    return day + 1;
}

int bench(int seed) {
    int tree[8193] = {0};
    int size = 8192, checksum = 0;
    for (int event = 0; event < 280000; ++event) {
        seed = seed * 747796405 + 2891;
        int from = (seed >> 19 & 8191) + 1, to = (seed >> 6 & 8191) + 1;
        deposit(tree, size, from, to % 97);
        if (from > to) {
            int later = from;
            from = to;
            to = later;
        }
        int sum = total_until(tree, to) - total_until(tree, from - 1);
        checksum = checksum * 19 + sum + first_day_reaching(tree, size, sum);
    }
    return checksum;
}
