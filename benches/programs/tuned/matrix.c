// Multiplies square integer matrices, feeding each product into the next.

int left[150][150];
int right[150][150];
int product[150][150];

void multiply(int size, int a[][150], int b[][150], int result[][150]) {
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++) {
            int sum = 0;
            for (int k = 0; k < size; k++) sum += a[i][k] * b[k][j];
            result[i][j] = sum;
        }
    }
}

int bench(int seed) {
    int size = 150;
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++) {
            seed = seed * 69069 + 1;
            left[i][j] = (seed >> 12) & 255;
            right[i][j] = (seed >> 20) % 100;
        }
    }

    for (int round = 0; round < 9; round++) {
        multiply(size, left, right, product);
        multiply(size, right, product, left);
    }

    int checksum = 0;
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++) checksum = checksum * 33 + left[i][j];
    return checksum;
}
