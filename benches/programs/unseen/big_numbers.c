// Computes a large factorial in base 10,000, squares it and divides the square down.

const int BASE = 10000;

// Element 0 holds the number of digits, which follow from the least significant one.
int factorial[2500], square[5000];

void trim(int number[]) {
    while (number[0] > 1 && number[number[0]] == 0) --number[0];
}

void scale(int number[], int factor) {
    int carry = 0;
    for (int i = 1; i <= number[0]; ++i) {
        carry += number[i] * factor;
        number[i] = carry % BASE;
        carry /= BASE;
    }
    for (; carry; carry /= BASE) number[++number[0]] = carry % BASE;
}

// Returns the remainder.
int divide(int number[], int divisor) {
    int rest = 0;
    for (int i = number[0]; i; --i) {
        rest = rest * BASE + number[i];
        number[i] = rest / divisor;
        rest %= divisor;
    }
    trim(number);
    return rest;
}

void multiply(int product[], const int a[], const int b[]) {
    product[0] = a[0] + b[0];
    for (int i = 1; i <= product[0]; ++i) product[i] = 0;
    for (int i = 1; i <= a[0]; ++i) {
        int carry = 0;
        for (int j = 1; j <= b[0]; ++j) {
            int digit = product[i + j - 1] + a[i] * b[j] + carry;
            product[i + j - 1] = digit % BASE;
            carry = digit / BASE;
        }
        product[i + b[0]] = carry;
    }
    trim(product);
}

int bench(int seed) {
    factorial[0] = 1;
    factorial[1] = 1 + (seed & 8191);
    for (int n = 2; n <= 2800; ++n) scale(factorial, n);
    multiply(square, factorial, factorial);

    int checksum = 0;
    for (int divisor = 20001; divisor < 20800; ++divisor)
        checksum = checksum * 7 + divide(square, divisor);
    for (int i = 1; i <= square[0]; ++i) checksum = checksum * 7 + square[i];
    return checksum;
}
