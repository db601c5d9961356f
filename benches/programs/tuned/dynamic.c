// Solves edit distance and the 0/1 knapsack problem by dynamic programming.

int edits[501][501];
int best_value[10001];

int min(int a, int b) {
    return a < b ? a : b;
}

int fill_randomly(int values[], int count, int limit, int state) {
    for (int i = 0; i < count; i++) {
        state = state * 214013 + 2531011;
        values[i] = 1 + ((state >> 16) & 32767) % limit;
    }
    return state;
}

int edit_distance(int from[], int to[], int length) {
    for (int i = 0; i <= length; i++) {
        edits[i][0] = i;
        edits[0][i] = i;
    }
    for (int i = 1; i <= length; i++) {
        for (int j = 1; j <= length; j++) {
            int replace = edits[i - 1][j - 1] + (from[i - 1] != to[j - 1]);
            edits[i][j] = min(replace, min(edits[i - 1][j], edits[i][j - 1]) + 1);
        }
    }
    return edits[length][length];
}

int knapsack(int weights[], int values[], int count, int capacity) {
    for (int room = 0; room <= capacity; room++) best_value[room] = 0;
    for (int item = 0; item < count; item++) {
        for (int room = capacity; room >= weights[item]; room--) {
            int with_item = best_value[room - weights[item]] + values[item];
            if (with_item > best_value[room]) best_value[room] = with_item;
        }
    }
    return best_value[capacity];
}

int bench(int seed) {
    int first[500];
    int second[500];
    int checksum = 0;
    for (int round = 0; round < 26; round++) {
        seed = fill_randomly(first, 500, 4, seed);
        seed = fill_randomly(second, 500, 4, seed);
        checksum = checksum * 31 + edit_distance(first, second, 500);

        seed = fill_randomly(first, 80, 400, seed);
        seed = fill_randomly(second, 80, 1000, seed);
        checksum = checksum * 31 + knapsack(first, second, 80, 10000);
    }
    return checksum;
}
