// Runs Conway's Game of Life on a grid with a dead border.

const int SIZE = 100;

int grid[102][102];
int next_grid[102][102];

int live_neighbours(int row, int column) {
    int count = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) count += grid[row + dy][column + dx];
    return count - grid[row][column];
}

// Returns the new population.
int step(void) {
    int population = 0;
    for (int row = 1; row <= SIZE; row++) {
        for (int column = 1; column <= SIZE; column++) {
            int neighbours = live_neighbours(row, column);
            if (neighbours == 3 || (neighbours == 2 && grid[row][column])) {
                next_grid[row][column] = 1;
                population++;
            } else {
                next_grid[row][column] = 0;
            }
        }
    }
    for (int row = 1; row <= SIZE; row++)
        for (int column = 1; column <= SIZE; column++) grid[row][column] = next_grid[row][column];
    return population;
}

int bench(int seed) {
    for (int row = 1; row <= SIZE; row++) {
        for (int column = 1; column <= SIZE; column++) {
            seed = seed * 1103515245 + 12345;
            grid[row][column] = ((seed >> 16) & 7) < 3;
        }
    }

    int checksum = 0;
    for (int generation = 0; generation < 550; generation++) checksum = checksum * 31 + step();
    return checksum;
}
