/* Builds mazes with a union-find forest and walks them breadth first. */

int parent[14400];
int walls[28800];
int open_east[14400];
int open_south[14400];
int steps[14400];
int queue[14400];
int queue_end;
int noise;

int pick(int choices)
{
    noise = noise * 22695477 + 1;
    return (noise >> 10 & 1048575) % choices;
}

int root(int cell)
{
    while (parent[cell] != cell) {
        parent[cell] = parent[parent[cell]];
        cell = parent[cell];
    }
    return cell;
}

int join(int a, int b)
{
    a = root(a);
    b = root(b);
    if (a == b)
        return 0;
    if (a < b)
        parent[b] = a;
    else
        parent[a] = b;
    return 1;
}

void build(int side)
{
    int cells; int i; int j; int cell;
    cells = side * side;
    i = 0;
    while (i < cells) {
        parent[i] = i;
        open_east[i] = 0;
        open_south[i] = 0;
        steps[i] = -1;
        i = i + 1;
    }
    i = 0;
    while (i < 2 * cells) {
        j = pick(i + 1);
        walls[i] = walls[j];
        walls[j] = i;
        i = i + 1;
    }
    while (i > 0) {
        i = i - 1;
        cell = walls[i] / 2;
        if (walls[i] == cell * 2) {
            if (cell % side < side - 1)
                open_east[cell] = join(cell, cell + 1);
        } else if (cell + side < cells)
            open_south[cell] = join(cell, cell + side);
    }
}

void visit(int cell, int from)
{
    if (steps[cell] < 0) {
        steps[cell] = steps[from] + 1;
        queue[queue_end] = cell;
        queue_end = queue_end + 1;
    }
}

int total_steps(int side)
{
    int next; int cell; int total;
    next = 0;
    total = 0;
    queue_end = 0;
    visit(0, 0);
    while (next < queue_end) {
        cell = queue[next];
        next = next + 1;
        total = total + steps[cell];
        if (open_east[cell]) visit(cell + 1, cell);
        if (open_south[cell]) visit(cell + side, cell);
        if (cell >= 1 && open_east[cell - 1]) visit(cell - 1, cell);
        if (cell >= side && open_south[cell - side]) visit(cell - side, cell);
    }
    return total;
}

int bench(int seed)
{
    int side; int checksum;
    noise = seed;
    checksum = 0;
    side = 65;
    while (side <= 120) {
        build(side);
        checksum = checksum * 131 + total_steps(side);
        side = side + 1;
    }
    return checksum;
}
