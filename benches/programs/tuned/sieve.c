// Finds primes and twin primes with the sieve of Eratosthenes.

int composite[200000];

void sieve(int limit) {
    int i;
    int multiple;
    for (i = 0; i < limit; i++) composite[i] = 0;
    for (i = 2; i * i < limit; i++) {
        if (composite[i]) continue;
        for (multiple = i * i; multiple < limit; multiple += i) composite[multiple] = 1;
    }
}

int bench(int seed) {
    int checksum = seed;
    for (int round = 0; round < 75; round++) {
        int limit = 190000 + (checksum & 8191);
        int previous = 2;
        int twins = 0;
        sieve(limit);
        for (int n = 3; n < limit; n++) {
            if (!composite[n]) {
                if (n - previous == 2) twins++;
                previous = n;
                checksum = checksum * 17 + n;
            }
        }
        checksum += twins;
    }
    return checksum;
}
