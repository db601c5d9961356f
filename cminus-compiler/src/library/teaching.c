// The functions of C-Minus and SysY. Those for integers use level 1 alone.

// Skips white space, and gives the character after it.
int __skip_space(void) {
    int c = __peekchar();
    for (; isspace(c); c = __peekchar()) getch();
    return c;
}

// Skips byte order marks and UTF-8's other spaces too, and takes nothing of any other character.
int __skip_to_number(void) {
    while (1) {
        int c = __skip_space();
        if (c != 0xc2 && c != 0xe2 && c != 0xe3 && c != 0xef) return c;
        int code = c << 8 | __peekahead(1);
        if (c != 0xc2) code = code << 8 | __peekahead(2);
        bool is_space = code == 0xc2a0 || code >= 0xe28080 && code <= 0xe2808b || code == 0xe280af;
        if (!is_space && code != 0xe38080 && code != 0xefbbbf) return c;
        for (; code; code >>= 8) getch();
    }
}

int getint(void) {
    int c = __skip_to_number();
    int sign = c == '-' ? -1 : 1;
    if (c == '-' || c == '+') {
        getch();
        c = __peekchar();
    }
    if (c < '0' || c > '9') __nonumber();
    int n = 0;
    do {
        n = n * 10 + getch() - '0';
        c = __peekchar();
    } while (c >= '0' && c <= '9');
    return sign * n;
}

int input(void) { return getint(); }

int read(void) { return getint(); }

int write(int n) {
    printi(n);
    return 0;
}

int getarray(int a[]) {
    int count = getint();
    for (int i = 0; i < count; i++) a[i] = getint();
    return count;
}

void putarray(int count, const int a[]) {
    putint(count);
    putch(':');
    for (int i = 0; i < count; i++) {
        putch(' ');
        putint(a[i]);
    }
    putch('\n');
}

void starttime(void) {}

void stoptime(void) {}

float getfloat(void) {
    float x;
    if (scanf("%f", &x) != 1) __nonumber();
    return x;
}

int getfarray(float a[]) {
    int count = getint();
    for (int i = 0; i < count; i++) a[i] = getfloat();
    return count;
}

void putfloat(float x) { printf("%a", x); }

void putfarray(int count, const float a[]) {
    printf("%d:", count);
    for (int i = 0; i < count; i++) printf(" %a", a[i]);
    putch('\n');
}

void outputFloat(float x) { printf("%f\n", x); }
