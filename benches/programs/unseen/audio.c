// Synthesises 16-bit audio, filters it in single precision and meters the result.

#include <stdint.h>

#define FRAME 512
#define TAPS 24
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

typedef struct Biquad {
    float b0, b1, b2, a1, a2;
    float z1, z2;
} Biquad;

typedef struct Fir {
    float weights[TAPS];
    float recent[TAPS];
    unsigned newest;
} Fir;

float biquad_step(Biquad *filter, float in)
{
    float out = filter->b0 * in + filter->z1;
    filter->z1 = filter->b1 * in - filter->a1 * out + filter->z2;
    filter->z2 = filter->b2 * in - filter->a2 * out;
    return out;
}

float fir_step(Fir *filter, float in)
{
    unsigned at = filter->newest = (filter->newest + 1) % TAPS;
    float out = 0.0f;
    filter->recent[at] = in;
    for (unsigned tap = 0; tap < TAPS; tap++) {
        out += filter->weights[tap] * filter->recent[at];
        at = at ? at - 1 : TAPS - 1;
    }
    return out;
}

void synthesise(int16_t samples[FRAME], uint32_t *phase, uint32_t pitch)
{
    for (int i = 0; i < FRAME; i++) {
        *phase += pitch;
        int16_t saw = (int16_t)(*phase >> 16);
        samples[i] = (int16_t)(saw / 2 + (*phase * 3 >> 31 ? 6000 : -6000));
    }
}

int bench(int seed)
{
    Biquad stages[] = {
        {.b0 = 0.0675f, .b1 = 0.135f, .b2 = 0.0675f, .a1 = -1.143f, .a2 = 0.413f},
        {.b0 = 0.978f, .b1 = -1.956f, .b2 = 0.978f, .a1 = -1.9556f, .a2 = 0.9565f},
        {.b0 = 1.08f, .b1 = -1.62f, .b2 = 0.72f, .a1 = -1.62f, .a2 = 0.8f},
    };
    Fir smoother = {.newest = 0};
    for (int tap = 0; tap < TAPS; tap++)
        smoother.weights[tap] = (float)((tap + 1) * (TAPS - tap)) / 2600.0f;

    int16_t samples[FRAME];
    uint32_t phase = (uint32_t)seed << 20;
    int64_t energy = 0;
    for (uint32_t frame = 0; frame < 3600; frame++) {
        synthesise(samples, &phase, 20000000u + frame * 50021u);
        for (int i = 0; i < FRAME; i++) {
            float level = samples[i] / 32768.0f;
            for (unsigned stage = 0; stage < COUNT(stages); stage++)
                level = biquad_step(&stages[stage], level);
            level = 1.5f * fir_step(&smoother, level);
            samples[i] = (int16_t)(CLAMP(level, -1.0f, 1.0f) * 32767.0f);
            energy += samples[i] * samples[i];
        }
    }
    return (int)(energy ^ energy >> 32);
}
