// Computes greatest common divisors, modular powers, totients and digit sums.

int gcd(int a, int b) {
    while (b != 0) {
        int remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

int power_mod(int base, int exponent, int modulus) {
    int result = 1;
    base %= modulus;
    while (exponent > 0) {
        if (exponent % 2 == 1) result = result * base % modulus;
        base = base * base % modulus;
        exponent /= 2;
    }
    return result;
}

int totient(int n) {
    int result = n;
    for (int factor = 2; factor * factor <= n; factor++) {
        if (n % factor == 0) {
            while (n % factor == 0) n /= factor;
            result -= result / factor;
        }
    }
    if (n > 1) result -= result / n;
    return result;
}

int digit_sum(int n) {
    int sum = 0;
    for (; n > 0; n /= 10) sum += n % 10;
    return sum;
}

int bench(int seed) {
    int start = 1000 + (seed & 1023);
    int checksum = seed;
    for (int n = start; n < start + 100000; n++) {
        int phi = totient(n);
        int other = checksum & 0x3fffffff;
        checksum = checksum * 31 + gcd(other, n) + digit_sum(other);
        checksum += phi + power_mod(other, phi - 1, n % 40000 + 2);
    }
    return checksum;
}
