// Plays four-in-a-row against itself with an alpha-beta search.

int board[7][6];
int height[7];
int square_value[7][6];
int positions_seen;
int chosen_column;

const int SEARCH_ORDER[7] = {3, 2, 4, 1, 5, 0, 6};
const int WIN = 100000;
const int DEPTH = 9;

int run_length(int x, int y, int dx, int dy) {
    int player = board[x][y];
    int length = -1;
    do {
        length++;
        x += dx;
        y += dy;
    } while (x >= 0 && x < 7 && y >= 0 && y < 6 && board[x][y] == player);
    return length;
}

int makes_line(int x, int y, int dx, int dy) {
    return run_length(x, y, dx, dy) + run_length(x, y, -dx, -dy) >= 3;
}

int wins(int x, int y) {
    return makes_line(x, y, 1, 0) || makes_line(x, y, 0, 1) || makes_line(x, y, 1, 1)
        || makes_line(x, y, 1, -1);
}

int search(int player, int depth, int lead, int alpha, int beta) {
    positions_seen++;
    if (depth == 0) return lead;
    for (int i = 0; i < 7 && alpha < beta; i++) {
        int x = SEARCH_ORDER[i];
        if (height[x] == 6) continue;
        int y = height[x]++;
        int score = WIN + depth;
        board[x][y] = player;
        if (!wins(x, y))
            score = -search(-player, depth - 1, -lead - square_value[x][y], -beta, -alpha);
        board[x][y] = 0;
        height[x]--;
        if (score > alpha) {
            alpha = score;
            if (depth == DEPTH) chosen_column = x;
        }
    }
    return alpha;
}

int bench(int seed) {
    for (int x = 0; x < 7; x++) {
        height[x] = 0;
        for (int y = 0; y < 6; y++) {
            seed = seed * 134775813 + 1;
            board[x][y] = 0;
            square_value[x][y] = 4 * x * (6 - x) + 3 * y * (5 - y) + (seed >> 28);
        }
    }

    int checksum = 0;
    int player = 1;
    positions_seen = 0;
    for (int move = 0; move < 12; move++) {
        checksum = checksum * 37 + search(player, DEPTH, 0, -2 * WIN, 2 * WIN);
        board[chosen_column][height[chosen_column]++] = player;
        player = -player;
    }
    return checksum + positions_seen;
}
