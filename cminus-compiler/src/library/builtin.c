// The functions that the checker lowers itself.

// Each of these is one instruction.
void printi(int n);
void printb(bool b);
void output(int n);
void println(int n);
void putint(int n);
void putch(int c);
int getch(void);
int getchar(void);
void exit(int result);
void abort(void);
void free(void *block);
void *realloc(void *block, size_t size);
void *memcpy(void *to, const void *from, size_t count);
void *memmove(void *to, const void *from, size_t count);
void *memset(void *to, int byte, size_t count);
int memcmp(const void *left, const void *right, size_t count);
void *__allocate(size_t size, size_t alignment);
int __peekchar(void);
void __print(const char *text, size_t count);
void __nonumber(void);
int __format(char *to, double x, int precision, int scientific);
double __parse(const char *text, int count, int single);

// These are typed by their arguments.
int printf(const char *format, ...);
void putf(const char *format, ...);
int scanf(const char *format, ...);
void assert(int condition);
