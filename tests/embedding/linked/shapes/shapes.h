struct corner { char x; int y; };
struct shape { struct corner far; };
struct unmentioned { int n; };

extern int made;
struct shape square(int side);
const struct corner *last_corner(void);
