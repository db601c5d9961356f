// Draws the Mandelbrot set into a grey-scale image.

#define WIDTH 500
#define HEIGHT 350
#define MAX_ITERATIONS 255

unsigned char image[HEIGHT][WIDTH];

int escape_time(double real, double imaginary) {
    double x = 0.0, y = 0.0;
    int iterations = 0;
    while (x * x + y * y <= 4.0 && iterations < MAX_ITERATIONS) {
        double next_x = x * x - y * y + real;
        y = 2.0 * x * y + imaginary;
        x = next_x;
        iterations++;
    }
    return iterations;
}

void draw(double left, double top, double pixel_size) {
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            image[row][column] = escape_time(left + column * pixel_size, top - row * pixel_size);
}

int bench(int seed) {
    draw(-2.2 + (seed % 1000) * 1e-4, 1.12, 3.2 / WIDTH);

    unsigned checksum = 0;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            checksum = checksum * 31 + image[row][column];
    return (int)checksum;
}
