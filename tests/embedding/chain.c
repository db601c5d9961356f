// 144 functions that call one another without recursion, each with a large local.

#define ONE(f, g) int f(int n) { int a[4000]; a[n] = 1; return g(n + 1) + a[n]; }
#define FOUR(f, g) ONE(f##a, g) ONE(f##b, f##a) ONE(f##c, f##b) ONE(f, f##c)
#define MORE(f, g) FOUR(f##d, g) FOUR(f##e, f##d) FOUR(f, f##e)
#define MOST(f, g) MORE(f##h, g) MORE(f##j, f##h) MORE(f, f##j)

int last(int n) { return 0; }
MOST(p, last) MOST(q, p) MOST(r, q) MOST(s, r)

int main(void) { return s(0); }
