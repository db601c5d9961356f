// Turns a colour picture grey, finds its edges, equalises them and dithers the result.

#include <stdint.h>

#define WIDTH 256
#define HEIGHT 192

typedef struct { uint8_t red, green, blue; } Pixel;

static Pixel picture[HEIGHT][WIDTH];
static uint8_t grey[HEIGHT][WIDTH], edges[HEIGHT][WIDTH];

static const int8_t HORIZONTAL[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
static const int8_t VERTICAL[3][3] = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};

static uint8_t brightness(Pixel pixel) {
  return (77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) >> 8;
}

static int gradient(const int8_t kernel[3][3], uint8_t (*rows)[WIDTH], int x) {
  int sum = 0;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      sum += kernel[i][j] * rows[i][x + j];
  return sum < 0 ? -sum : sum;
}

static void find_edges(void) {
  for (int y = 0; y < HEIGHT; ++y) {
    for (int x = 0; x < WIDTH; ++x) {
      int strength = 0;
      if (y + 2 < HEIGHT && x + 2 < WIDTH)
        strength = gradient(HORIZONTAL, grey + y, x) + gradient(VERTICAL, grey + y, x);
      edges[y][x] = strength > 255 ? 255 : strength;
    }
  }
}

static void equalise(uint8_t plane[][WIDTH]) {
  uint32_t at_most[256] = {0};
  for (int y = 0; y < HEIGHT; ++y)
    for (int x = 0; x < WIDTH; ++x)
      ++at_most[plane[y][x]];
  for (int level = 1; level < 256; ++level)
    at_most[level] += at_most[level - 1];
  for (int y = 0; y < HEIGHT; ++y)
    for (int x = 0; x < WIDTH; ++x)
      plane[y][x] = at_most[plane[y][x]] * 255 / (WIDTH * HEIGHT);
}

// Returns a hash of the black and white dots.
static uint32_t dither(uint8_t plane[][WIDTH]) {
  int16_t errors[2][WIDTH + 2] = {{0}};
  uint32_t hash = 0;
  for (int y = 0; y < HEIGHT; ++y) {
    int16_t *here = errors[y & 1] + 1, *below = errors[~y & 1] + 1;
    below[-1] = below[0] = 0;
    for (int x = 0; x < WIDTH; ++x) {
      int level = plane[y][x] + here[x] / 16;
      int dot = level < 128 ? 0 : 255;
      int error = level - dot;
      here[x + 1] += 7 * error;
      below[x - 1] += 3 * error;
      below[x] += 5 * error;
      below[x + 1] = error;
      hash = hash * 65599 + dot;
    }
  }
  return hash;
}

int bench(int seed) {
  uint32_t checksum = 0;
  for (int frame = 0; frame < 28; ++frame) {
    for (int y = 0; y < HEIGHT; ++y) {
      for (int x = 0; x < WIDTH; ++x) {
        Pixel *pixel = &picture[y][x];
        pixel->red = x * y / 64 + frame;
        pixel->green = (x * x + y * y + seed * 40) >> 7;
        pixel->blue = x ^ (y + frame);
      }
    }
    for (int y = 0; y < HEIGHT; ++y)
      for (int x = 0; x < WIDTH; ++x)
        grey[y][x] = brightness(picture[y][x]);
    find_edges();
    equalise(edges);
    checksum = checksum * 3 + dither(edges);
  }
  return (int)checksum;
}
