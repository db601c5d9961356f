// Level 2: structs, pointers, floats, strings and a switch.
struct point { int x; double y; };
struct point corner = {3, 0.5};

int *larger(int *p, int *q) { return *p > *q ? p : q; }

double scaled(struct point *p, int how) {
    switch (how) {
        case 1: return p->y * 2.5;
        case 7: return p->x;
    }
    return -1.0;
}

int main(void) {
    int pair[2] = {4, 9};
    char word[3] = "ok";
    *larger(pair, pair + 1) += 1;
    putchar(*(pair[0] > 4 ? word : word + 1));
    return *(pair[0] > 4 ? pair : pair + 1) + (int)scaled(&corner, 1);
}
