# The runtime, which is the same for every program.
#
#   r12  the stack that C gave to `main`, on which the C library runs
#   r13  how many more bytes of arrays there may be
#   r14  the lowest address at which a frame may start
#   r15  how many more calls may be in progress

    .set STACK, 5 << 30             # Address space: a page costs nothing until it is touched.
    .set RESERVE, 5 << 29           # What one frame's arrays and operands may need.

    .text
    .globl main
main:
    push rax                        # Aligns the stack. `main` leaves by `exit`, so saves nothing.
    mov r12, rsp
    xor ebp, ebp                    # The end of the chain of frames.
    xor edi, edi
    mov rsi, STACK
    mov edx, 3                      # PROT_READ | PROT_WRITE
    mov ecx, 0x4022                 # MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE
    mov r8d, -1
    xor r9d, r9d
    call mmap@PLT
    cmp rax, -1
    je rt.out_of_memory
    mov r14, RESERVE
    add r14, rax
    mov rsp, STACK
    add rsp, rax
    mov r13d, MAX_ARRAYS
    mov r15d, MAX_DEPTH
    jmp start

# Counts a call, and traps if there is no room for it.
rt.enter:
    dec r15
    js rt.stack_overflow
    cmp rsp, r14
    jb rt.stack_overflow
    ret

# Puts rcx bytes of zeros on the caller's stack.
rt.allocate:
    sub r13, rcx
    js rt.out_of_memory
    pop rax
    sub rsp, rcx
    push rax
    mov rdx, rsp
# Clears the rcx bytes of the array at rdx.
rt.clear:
    push rax
    push rdi
    lea rdi, [rdx + 8]
    xor eax, eax
    rep stosb
    pop rdi
    pop rax
    ret

# The operators that are more than one instruction. Each is `rdx = rdx op rcx`.

# `idiv` faults on INT_MIN / -1, so a division by -1 is a negation.
    .macro signed quotient, remainder, a, b, d, widen
\quotient:
    cmp \b, -1
    jne 1f
    neg \d
    ret
1:  divide \a, \b, \d, \widen, idiv, \a
\remainder:
    cmp \b, -1
    jne 1f
    mov \b, 1
1:  divide \a, \b, \d, \widen, idiv, \d
    .endm

    .macro unsigned quotient, remainder, a, b, d
\quotient:
    divide \a, \b, \d, "xor edx, edx", div, \a
\remainder:
    divide \a, \b, \d, "xor edx, edx", div, \d
    .endm

    .macro divide a, b, d, widen, instruction, result
    test \b, \b
    jz rt.division_by_zero
    push rax
    mov \a, \d
    \widen
    \instruction \b
    mov \d, \result
    pop rax
    ret
    .endm

    signed rt.div, rt.rem, eax, ecx, edx, cdq
    signed rt.ldiv, rt.lrem, rax, rcx, rdx, cqo
    unsigned rt.udiv, rt.urem, eax, ecx, edx
    unsigned rt.ludiv, rt.lurem, rax, rcx, rdx

# A product that saturates, so that no index wraps round into its array.
rt.scale:
    push rax
    mov rax, rdx
    xor rax, rcx                    # The sign of the product.
    imul rdx, rcx
    jno 1f
    sar rax, 63
    mov rdx, 0x7fffffffffffffff
    xor rdx, rax
1:  pop rax
    ret

# Input and output. An argument is in edi, and a result in eax.

    .macro libc function
    mov rbx, rsp
    mov rsp, r12
    xor eax, eax
    call \function@PLT
    mov rsp, rbx
    .endm

    .macro stream register, name
    mov \register, [rip + \name@GOTPCREL]
    mov \register, [\register]
    .endm

rt.printb:
    test edi, edi
    lea rdi, [rip + text.true]
    lea rax, [rip + text.false]
    cmovz rdi, rax
    jmp rt.printf
rt.printi:
    mov esi, edi
    lea rdi, [rip + text.line]
    jmp rt.printf
rt.putint:
    mov esi, edi
    lea rdi, [rip + text.number]
rt.printf:
    libc printf
    jmp rt.written
rt.putchar:
    movzx edi, dil
    libc putchar
    jmp rt.written
rt.flush:
    stream rdi, stdout
    libc fflush
rt.written:
    test eax, eax
    js rt.output_failed
    ret

rt.getchar:
    call rt.flush                   # A prompt appears before its answer is read.
    libc getchar
    ret

rt.peekchar:
    call rt.getchar
    mov edi, eax
    stream rsi, stdin
    libc ungetc
    ret

rt.peekahead:
    test edi, edi
    jz rt.peekchar
    push rdi
    call rt.getchar
    pop rdi
    push rax
    dec edi
    call rt.peekahead
    pop rdi
    push rax
    stream rsi, stdin
    libc ungetc
    pop rax
    ret

rt.exit:
    push rdi
    call rt.flush
    pop rdi
    libc exit

# Traps. Each is reached with a return address on top of the stack.

    .macro trap name, message
\name:
    lea r13, [rip + \message]
    jmp rt.trap
    .endm

    trap rt.division_by_zero, text.division_by_zero
    trap rt.null_pointer, text.null_pointer
    trap rt.wild_pointer, text.wild_pointer
    trap rt.stack_overflow, text.stack_overflow
    trap rt.out_of_memory, text.out_of_memory
    trap rt.output_failed, text.output_failed
    trap rt.nonumber, text.no_number
    trap rt.fail, text.assertion_failed

# The array at rcx has no element rdx.
rt.out_of_bounds:
    cmp rdx, rax        # from this index on, or down from its negative, no array is near
    jge rt.wild_pointer
    neg rax
    cmp rdx, rax
    jle rt.wild_pointer
    cmp rcx, [rip + rt.null]
    je rt.null_pointer
    mov r14, rdx
    mov r15, [rcx]
    lea r13, [rip + text.out_of_bounds]

# Prints the message r13 with the numbers r14 and r15, at the innermost call that has a position.
# Those in the library have none, so the search goes on to their callers.
rt.trap:
    mov rax, [rsp]
1:  lea rbx, [rip + positions]
    lea rdx, [rip + positions.end]
2:  cmp rbx, rdx
    je 3f
    movsxd rcx, dword ptr [rbx]
    add rcx, rbx
    cmp rcx, rax
    je 4f
    add rbx, 16
    jmp 2b
3:  test rbp, rbp
    jz 4f
    mov rax, [rbp + 8]
    mov rbp, [rbp]
    jmp 1b
4:  mov rbp, rbx
    stream rdi, stdout
    libc fflush
    mov edi, 2
    lea rsi, [rip + text.error]
    libc dprintf
    mov edi, 2
    mov rsi, r13
    mov rdx, r14
    mov rcx, r15
    libc dprintf
    mov edi, 2
    lea rsi, [rip + text.position]
    movsxd rdx, dword ptr [rbp + 4]
    lea rdx, [rbp + rdx + 4]
    mov ecx, [rbp + 8]
    mov r8d, [rbp + 12]
    libc dprintf
    mov edi, TRAPPED
    libc exit

    .section .rodata
text.true:      .string "true\n"
text.false:     .string "false\n"
text.line:      .string "%d\n"
text.number:    .string "%d"
text.error:     .string "error: "
text.position:  .string "\n --> %s:%u:%u\n"

# A pointer that was never set points to an array with no elements.
    .data
rt.null:        .quad rt.empty
rt.empty:       .quad 0

    .section .note.GNU-stack, "", @progbits
