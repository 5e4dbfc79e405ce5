/* A kernel's only static variables are its __shared__ ones. This gathers them, to be poisoned. */
SECTIONS {
    .shared_memory (NOLOAD) : ALIGN(64) {
        HIDDEN(shared_memory_begin = .);
        *kernels.cpp.o(.bss .bss.*)
        . = ALIGN(4);
        HIDDEN(shared_memory_end = .);
    }
} INSERT BEFORE .bss;
