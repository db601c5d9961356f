// The functions of C-Minus and SysY. Those for integers use level 1 alone.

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
