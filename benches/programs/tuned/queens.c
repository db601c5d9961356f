// Finds every way to place queens on a weighted board, by backtracking.

int weight[12][12];
int column_taken[12];
int rising_taken[24];
int falling_taken[24];
int solutions;
int total_score;

void mark(int size, int row, int column, int taken) {
    column_taken[column] = taken;
    rising_taken[row + column] = taken;
    falling_taken[row - column + size] = taken;
}

int is_safe(int size, int row, int column) {
    return !column_taken[column] && !rising_taken[row + column]
        && !falling_taken[row - column + size];
}

void place(int size, int row, int score) {
    if (row == size) {
        solutions++;
        total_score = total_score * 3 + score;
        return;
    }
    for (int column = 0; column < size; column++) {
        if (is_safe(size, row, column)) {
            mark(size, row, column, 1);
            place(size, row + 1, score + weight[row][column]);
            mark(size, row, column, 0);
        }
    }
}

int bench(int seed) {
    solutions = 0;
    total_score = 0;
    for (int round = 0; round < 3; round++) {
        for (int row = 0; row < 12; row++)
            for (int column = 0; column < 12; column++)
                weight[row][column] = (seed + round + row * 7) * (column + 3) % 101;
        for (int size = 4; size <= 11; size++) place(size, 0, 0);
    }
    return total_score + solutions;
}
