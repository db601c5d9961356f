// WebAssembly has no longjmp. Lua needs it only for errors, and its load makes none.

typedef int jmp_buf[1];
#define setjmp(buffer) 0
#define longjmp(buffer, value) __builtin_trap()
