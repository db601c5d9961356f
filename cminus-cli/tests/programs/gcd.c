// Euclid's algorithm, on the neighbours in an array.
int numbers[4] = {84, 36, 54, 81};

int gcd(int a, int b) {
    if (b == 0)
        return a;
    return gcd(b, a % b);
}

int main(void) {
    int total = 0;
    for (int i = 0; i < 3; i++) {
        int d = gcd(numbers[i], numbers[i + 1]);
        numbers[i] = numbers[i] / d;
        total = total + d * (i + 1);
        printi(d);
    }
    return total;
}
