#define va_start __builtin_va_start
#define va_arg __builtin_va_arg
#define va_copy(to, from) ((void)((to) = (from)))
#define va_end(list) ((void)(list))
