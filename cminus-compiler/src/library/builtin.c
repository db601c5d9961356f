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
void _Exit(int result);
void abort(void);
void free(void *block);
void *realloc(void *block, size_t size);
void *memcpy(void *to, const void *from, size_t count);
void *memmove(void *to, const void *from, size_t count);
void *memset(void *to, int byte, size_t count);
int memcmp(const void *left, const void *right, size_t count);
double fma(double x, double y, double z);
void *__allocate(size_t size, size_t alignment);
int __islive(const void *object);
size_t __span(const void *bytes, int c, size_t most);
int __peekchar(void);
int __peekahead(int count);
void __print(const char *text, size_t count);
long __send(int service, long stream, long number, const void *bytes, size_t count);
long __receive(int service, long stream, void *bytes, size_t count);
void __nonumber(void);
void __nojump(void);
int __format(char *to, double x, int precision, int scientific);
double __parse(const char *text, int count, int single);

// These are typed by their arguments, or work on the call that they stand in.
void putf(const char *format, ...);
void assert(int condition);
void *alloca(size_t size);
int setjmp(jmp_buf buffer);
void __builtin_va_start(va_list list, ...);
