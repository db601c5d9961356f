// Simulates a star and its planets under gravity.

double sqrt(double x);

#define BODIES 8
#define STEPS 200000
#define SOFTENING 0.01

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector position;
    Vector velocity;
    double mass;
} Body;

static Vector difference(Vector a, Vector b) {
    Vector result = {a.x - b.x, a.y - b.y, a.z - b.z};
    return result;
}

static double dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static void add_scaled(Vector *to, Vector step, double scale) {
    to->x += step.x * scale;
    to->y += step.y * scale;
    to->z += step.z * scale;
}

static void advance(Body *bodies, int count, double dt) {
    for (int i = 0; i < count; i++) {
        Body *a = &bodies[i];
        for (int j = i + 1; j < count; j++) {
            Body *b = &bodies[j];
            Vector offset = difference(b->position, a->position);
            double squared = dot(offset, offset) + SOFTENING;
            double pull = dt / (squared * sqrt(squared));
            add_scaled(&a->velocity, offset, b->mass * pull);
            add_scaled(&b->velocity, offset, -a->mass * pull);
        }
    }
    for (int i = 0; i < count; i++) add_scaled(&bodies[i].position, bodies[i].velocity, dt);
}

int bench(int seed) {
    Body bodies[BODIES] = {{.mass = 100.0}};
    for (int i = 1; i < BODIES; i++) {
        double radius = 3.0 * i + (seed & 1023) / 1024.0;
        bodies[i].position.x = radius;
        bodies[i].position.z = 0.1 * i;
        bodies[i].velocity.y = sqrt(bodies[0].mass / radius);
        bodies[i].mass = 0.001 * i;
    }

    for (int step = 0; step < STEPS; step++) advance(bodies, BODIES, 0.001);

    int checksum = 0;
    for (int i = 0; i < BODIES; i++)
        checksum = checksum * 31 + (int)(1e5 * sqrt(dot(bodies[i].position, bodies[i].position)));
    return checksum;
}
