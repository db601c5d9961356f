// `longjmp`. It only says where to go: the compiler makes each caller return, until that call.

void *__jump_frame;

int __jump_site;

// Not zero while a jump is on its way.
int __jump_value;

void longjmp(jmp_buf buffer, int value) {
    if (!__islive(buffer->frame)) __nojump();
    __jump_frame = buffer->frame;
    __jump_site = buffer->site;
    __jump_value = value ? value : 1;
}

void __set_jump(jmp_buf buffer, void *frame, int site) {
    buffer->frame = frame;
    buffer->site = site;
}
