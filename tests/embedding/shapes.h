struct point { int x, y; };
struct wide { long x, y; };
struct flagged { bool is_on; long count; };
struct node { int value; struct node *next; };
