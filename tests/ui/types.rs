//! Mistakes of meaning.

use cminus::cminus;

fn main() {
    cminus! { int total; totl = totl + 1; };
    cminus! { int x; int x; };
    cminus! { int x = true; bool b = 3; printi(b); printb(3); b + 1; };
    cminus! { int a[2]; a = 0; a[0][1]; 5 = 1; };
    cminus! { const int n = 1; n++; };
    cminus! { void f(int a) {} f(); f(1, 2); int x = f(1); return f; };
    cminus! { int f(void) { return; } void g(void) { return 1; } };
    cminus! { int f(int); long f(int); };
    cminus! { int f(void) { return g(); } int g(void) { return 0; } };
    cminus! { struct point { int width; } p; p.widht; p->width; };
    cminus! { int a[2] = {1, 2, 3}; int b[-1]; char s[1] = "ab"; };
    cminus! { int n; int m = n; int main(void) {} };
    cminus! { int a[1 / 0]; };
    cminus! { break; continue; case 1: goto nowhere; };
    cminus! { switch (1) { case 1: case 1: ; } };
    cminus! { int main(void) {} printi(1); };
    cminus! { printf("%d %s", 1L, 2); printf("%d"); int n; scanf("%d", n); };
    cminus! { int n = INT_MAX; };
    cminus! { 1.5 % 2; };
    cminus! { static_assert(sizeof(long) == 4, "32 bits"); };
}
