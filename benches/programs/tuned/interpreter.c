// Runs a stack machine whose program counts the steps of Collatz sequences.

#include <stdbool.h>
#include <stdint.h>

enum Opcode { PUSH, LOAD, STORE, ADD, MULTIPLY, AND, SHIFT, LESS, JUMP, JUMP_IF_ZERO, HALT };
enum Variable { NUMBER, STEPS, VARIABLE_COUNT };
enum Address { TEST = 0, EVEN = 26, COUNT = 33, DONE = 42 };

typedef struct {
    int32_t stack[16];
    int32_t variables[VARIABLE_COUNT];
    int depth;
} Machine;

static const uint8_t COLLATZ[] = {
    [TEST] = PUSH, 1, LOAD, NUMBER, LESS, JUMP_IF_ZERO, DONE,
    LOAD, NUMBER, PUSH, 1, AND, JUMP_IF_ZERO, EVEN,
    LOAD, NUMBER, PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, NUMBER, JUMP, COUNT,
    [EVEN] = LOAD, NUMBER, PUSH, 1, SHIFT, STORE, NUMBER,
    [COUNT] = LOAD, STEPS, PUSH, 1, ADD, STORE, STEPS, JUMP, TEST,
    [DONE] = LOAD, STEPS, HALT,
};

static void push(Machine *machine, int32_t value) {
    machine->stack[machine->depth++] = value;
}

static int32_t pop(Machine *machine) {
    return machine->stack[--machine->depth];
}

static int32_t run(Machine *machine, const uint8_t *code) {
    int pc = 0;
    int32_t right;
    while (true) {
        switch (code[pc++]) {
        case PUSH:
            push(machine, code[pc++]);
            break;
        case LOAD:
            push(machine, machine->variables[code[pc++]]);
            break;
        case STORE:
            machine->variables[code[pc++]] = pop(machine);
            break;
        case ADD:
            right = pop(machine);
            push(machine, pop(machine) + right);
            break;
        case MULTIPLY:
            right = pop(machine);
            push(machine, pop(machine) * right);
            break;
        case AND:
            right = pop(machine);
            push(machine, pop(machine) & right);
            break;
        case SHIFT:
            right = pop(machine);
            push(machine, pop(machine) >> right);
            break;
        case LESS:
            right = pop(machine);
            push(machine, pop(machine) < right);
            break;
        case JUMP:
            pc = code[pc];
            break;
        case JUMP_IF_ZERO:
            pc = pop(machine) == 0 ? code[pc] : pc + 1;
            break;
        case HALT:
            return pop(machine);
        default:
            return -1;
        }
    }
}

int bench(int seed) {
    int first = 1 + (seed & 4095);
    int checksum = seed;
    for (int number = first; number < first + 13000; number++) {
        Machine machine = {.variables = {[NUMBER] = number}};
        checksum = checksum * 31 + run(&machine, COLLATZ);
    }
    return checksum;
}
