// The least that a call can do, in each direction.

int step(int total);

int add(int a, int b) { return a + b; }

int bench(int times) {
    int total = 0;
    for (int i = 0; i < times; i++) total = step(total);
    return total;
}
