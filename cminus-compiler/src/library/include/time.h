#include <stddef.h>
#define CLOCKS_PER_SEC 1000000L
#define TIME_UTC 1
