// Prints a load's checksum and seconds, for a build that needs a process of its own.

#include <stdio.h>
#include <time.h>

int bench(int seed);

int main(void) {
    // The other contenders' process is warm too.
    bench(1);
    clock_t start = clock();
    int checksum = bench(1);
    printf("%d %f", checksum, (double)(clock() - start) / CLOCKS_PER_SEC);
}
