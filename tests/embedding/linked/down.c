#include <counter.h>
static int count = 100;
int count_down(void) { return count -= STEP; }
int unused(void) { extern int nowhere(void); return nowhere(); }
