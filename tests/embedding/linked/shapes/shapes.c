#include "shapes.h"

int made;
static struct secret { int side; struct corner corner; } last;

struct shape square(int side) {
    made++;
    last = (struct secret){side, {side, side}};
    return (struct shape){last.corner};
}

const struct corner *last_corner(void) { return &last.corner; }
