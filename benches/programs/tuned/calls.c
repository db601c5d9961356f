// Computes Fibonacci numbers and binomial coefficients by plain double recursion.

int fibonacci(int n, int first, int second) {
    if (n == 0) return first;
    if (n == 1) return second;
    return fibonacci(n - 1, first, second) + fibonacci(n - 2, first, second);
}

int choose(int n, int k) {
    if (k == 0 || k == n) return 1;
    return choose(n - 1, k - 1) + choose(n - 1, k);
}

int bench(int seed) {
    int extra = seed & 1;
    return fibonacci(35 + extra, seed, seed + 1) * 31 + choose(25 + extra, 12);
}
